// What Node's fetch rejects with. SDKs tell a timeout from a broken connection by these words and codes.

function fetchFailed(message: string, details: object): TypeError {
  return new TypeError('fetch failed', { cause: Object.assign(new Error(message), details) })
}

export function timedOut(): TypeError {
  return fetchFailed('connect ETIMEDOUT: the connection timed out', { code: 'ETIMEDOUT', syscall: 'connect' })
}

export function connectionReset(): TypeError {
  return fetchFailed('read ECONNRESET', { code: 'ECONNRESET', syscall: 'read' })
}
