// An application may take a token apart, or check its form. So a recording keeps the shape of each credential that a reply
// brought, and a replay makes up a value of that shape.
import { type Json, mapStrings, stringifyJson, tryParseJson } from '../base/json/json.ts'
import type { Metadata } from '../wire/interaction.ts'
import { applyScrubbers, type Hiding } from './hiding.ts'

export type Shape = NonNullable<Metadata['standIns']>[string]

/** The first that holds all of a piece's characters is its alphabet. */
const ALPHABETS = {
  digits: '0123456789',
  hex: '0123456789abcdef',
  HEX: '0123456789ABCDEF',
  lower: '0123456789abcdefghijklmnopqrstuvwxyz',
  upper: '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ',
  mixed: '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ',
}
/** It names the kind of token, and is the same in all of that kind. */
const PREFIX = /^(?:(?:[a-z]{2,8}|ya29)[_.-](?:(?:live|test)_)?(?=.{12})|s%3A)/
const JWT = /^(eyJ[\w-]+)\.(eyJ[\w-]+)\.([\w-]*)$/

/** Such as `tok_{32 hex}`. It holds nothing of the value but its prefix, its punctuation and its length. */
export function plainShapeOf(value: string): string {
  const prefix = PREFIX.exec(value)?.[0] ?? ''
  const rest = value.slice(prefix.length).replace(/[{}]|[^ -~]/g, '-')
  const fits = ([, letters]: [string, string]): boolean =>
    rest
      .replace(/[^A-Za-z\d]/g, '')
      .split('')
      .every((each) => letters.includes(each))
  const [alphabet] = Object.entries(ALPHABETS).find(fits)!
  return (
    prefix +
    rest.replace(/%[\dA-F]{2}|[A-Za-z\d]+/g, (piece) =>
      piece[0] === '%' ? piece : `{${piece.length} ${alphabet}}`,
    )
  )
}

/** A JSON Web Token keeps its claims, which open nothing without its signature. They are hidden and scrubbed as a reply is. */
export function shapeOf(value: string, { secrets, scrubbers }: Hiding): Shape {
  const [, ...parts] = JWT.exec(value) ?? []
  const [header, claims] = parts
    .slice(0, 2)
    .map((part) => tryParseJson(Buffer.from(part, 'base64url').toString()))
  if (header === undefined || claims === undefined) return plainShapeOf(value)
  const own = secrets.branch()
  own.noteJson([header, claims])
  const hide = (json: Json): Json => mapStrings(json, (text) => applyScrubbers(own.hide(text), scrubbers))
  return { header: hide(header), claims: hide(claims), signature: `{${parts[2]!.length} mixed}` }
}

/** The same for the same shape and seed. */
export function standInFor(shape: Shape, seed: string): string {
  if (typeof shape !== 'string') {
    const parts = [shape.header, shape.claims].map((part) =>
      Buffer.from(stringifyJson(part)).toString('base64url'),
    )
    return [...parts, standInFor(shape.signature, seed)].join('.')
  }
  return shape.replace(
    /\{(\d{1,4}) (digits|hex|HEX|lower|upper|mixed)\}/g,
    (_all, length: string, name: keyof typeof ALPHABETS, at: number) => {
      const { createHash } = process.getBuiltinModule('node:crypto')
      const bytes = createHash('shake128', { outputLength: Number(length) })
        .update(`${seed} ${at} ${shape}`)
        .digest()
      return Array.from(bytes, (byte) => ALPHABETS[name][byte % ALPHABETS[name].length]).join('')
    },
  )
}
