export const UUID = /[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}/gi

/** A copy that finds every match, whatever flags and `lastIndex` the user's pattern has. */
export function everyMatch(pattern: RegExp | string): RegExp {
  return typeof pattern === 'string'
    ? new RegExp(pattern, 'g')
    : new RegExp(pattern.source, `${pattern.flags.replace(/[gy]/g, '')}g`)
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}
