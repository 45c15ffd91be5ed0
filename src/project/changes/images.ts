import { sha256 } from '../../base/sha256.ts'

export interface Image {
  /** As a blob would be named. */
  name: string
  type: string
  bytes: Uint8Array
}

/** How each kind begins in base64. SVG is not here, since it can hold a script. */
const KINDS = { png: 'iVBORw0KGgo', jpeg: '/9j/', gif: 'R0lGOD', webp: 'UklGR' }

/** The images that a part of a request holds in base64, in their order. */
export function imagesIn(value: unknown): Image[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(imagesIn)
  if (typeof value !== 'string') return []
  const encoded = value.replace(/^data:[\w/+.-]{1,100};base64,/, '')
  const [kind] = Object.entries(KINDS).find(([, start]) => encoded.startsWith(start)) ?? []
  const bytes = kind && Buffer.from(encoded, 'base64')
  // A sound in WAV begins as WebP does.
  if (!bytes || (kind === 'webp' && bytes.toString('latin1', 8, 12) !== 'WEBP')) return []
  return [
    { name: `${sha256(bytes).slice(0, 32)}.${kind.replace('jpeg', 'jpg')}`, type: `image/${kind}`, bytes },
  ]
}
