import { generateKeyPairSync } from 'node:crypto'

/** A Google service account's file, with a key that was made just now and opens nothing. */
export function serviceAccount() {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 })
  return JSON.stringify({
    type: 'service_account',
    project_id: 'shop',
    client_email: 'tests@shop.example.test',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  })
}
