import { diffArrays } from 'diff'
import type { Difference } from '../../base/json/json-path.ts'
import { isJsonObject, type Json, mapStrings, stringifyJson } from '../../base/json/json.ts'
import { sha256 } from '../../base/sha256.ts'
import { counted } from '../../base/terminal/printable.ts'
import { truncate } from '../../base/terminal/text.ts'
import { commonEnds } from '../../base/terminal/word-diff.ts'
import { describePlace, type Place, placeOf, wordsFor } from '../../providers/place.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { fieldOf } from '../matching/request-changes.ts'

/** A difference between two requests in words. Its id is the same in every test that got the same edit. */
export interface RequestEdit {
  id: string
  summary: string
  place: string
  /** It is in a text for the model, or is a whole message or tool, and is no mere field of the request. */
  isContent: boolean
  /** An image or a sound has taken another's place. */
  isMedia?: boolean
  before?: string
  after?: string
}

type Passage = [removed: string, added: string]

const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}\p{M}]{1,99}(?:[-_.'’][\p{L}\p{N}\p{M}]{1,99}){0,9}|\s{1,99}|[^]/gu
const ENCODED = /^(?:data:[\w/+.-]+;base64,[A-Za-z\d+/=]+|[A-Za-z\d+/=]{1000,})$/
const LONGEST_COMPARED = 200_000
const LONGEST_QUOTE = 50

/** A value with a short note in place of each image or sound. */
export function withoutMedia(value: Json): Json {
  return mapStrings(value, (text) =>
    ENCODED.test(text) ? `<${text.length} characters of base64, ${sha256(text).slice(0, 8)}>` : text,
  )
}

export function textOfValue(value: Json | undefined): string | undefined {
  const plain = value === undefined ? value : withoutMedia(value)
  return plain === undefined || typeof plain === 'string' ? plain : stringifyJson(plain)
}

/** The passages that changed, without what is around them, which each test may have in its own way. */
function passagesOf(before: string, after: string): Passage[] {
  const [start, end] = commonEnds(before, after)
  const cut = (text: string, margin: number): string =>
    text.slice(Math.max(0, start - margin), text.length - end + margin)
  const wordsOf = (text: string): string[] => cut(text, 200).match(WORD) ?? []
  const isLong = Math.max(before.length, after.length) - start - end > LONGEST_COMPARED
  const parts = isLong ? undefined : diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: 200 })
  if (parts === undefined) return [[cut(before, 0), cut(after, 0)]]
  const passages: Passage[] = [['', '']]
  for (const { added, removed, value } of parts) {
    const [text, last] = [value.join(''), passages.at(-1)!]
    if (!added && !removed && text.trim() !== '') passages.push(['', ''])
    else passages.splice(-1, 1, [last[0] + (added ? '' : text), last[1] + (removed ? '' : text)])
  }
  const edits = passages
    .filter(([removed, added]) => removed !== added)
    .map(([removed, added]): Passage =>
      removed.trim() === added.trim() ? [removed, added] : [removed.trim(), added.trim()],
    )
  // A template makes one edit as often as a test has items.
  return [...new Map(edits.map((edit) => [edit.join('\0'), edit])).values()]
}

function describePassages(passages: Passage[]): string {
  const [removed = '', added = ''] = (passages[0] ?? []).map((text) =>
    truncate(text.slice(0, 999).replace(/\s+/g, ' ').trim(), LONGEST_QUOTE),
  )
  const change = removed && added ? `${removed} → ${added}` : added ? `added ${added}` : `removed ${removed}`
  const more = passages.length > 1 ? ` and ${counted(passages.length - 1, 'more edit')}` : ''
  return (removed || added ? change : 'white space changed') + more
}

/** The place that a difference has in the request which holds it. */
export function placeOfDifference(
  { path, after }: Difference,
  old: RecordedRequest,
  fresh: RecordedRequest,
): Place | undefined {
  return path[0] === 'body' ? placeOf(after === undefined ? old : fresh, path.slice(1)) : undefined
}

/** Its place in words serves for texts and whole items, and a field goes by its path. */
export function editOf(difference: Difference, named: Place | undefined): RequestEdit {
  const { path } = difference
  const isText = typeof difference.before === 'string' && typeof difference.after === 'string'
  const isSchema = named?.kind === 'parameters' || named?.kind === 'schema'
  const isWhole = typeof path.at(-1) === 'number' && !isSchema
  const isProse = isText ? !isSchema && named?.kind !== 'tool' : path[1] === 'system'
  const inWords = named !== undefined && (isProse || isWhole)
  const field = fieldOf(difference).replace(/\[\d+\]/g, '[*]') + ('isOrder' in difference ? ' (order)' : '')
  const place = inWords ? describePlace(named, false) : field
  const isMixed = !isText && difference.before !== undefined && difference.after !== undefined
  const [before, after] = [difference.before, difference.after].map((value) =>
    // The number 1 and the text "1" must not look alike.
    textOfValue(isMixed && typeof value === 'string' ? stringifyJson(value) : value),
  )
  const passages: Passage[] = isText ? passagesOf(before!, after!) : [[before ?? '', after ?? '']]
  const subject = inWords ? wordsFor(named, false).replace(/^./, (first) => first.toUpperCase()) : place
  const isItem = inWords && !isText && !isMixed && named.kind === 'tool'
  const isMedia =
    isText && [difference.before, difference.after].every((each) => ENCODED.test(each as string))
  const change = isMedia
    ? 'another attachment'
    : isItem
      ? after === undefined
        ? 'removed'
        : 'added'
      : describePassages(passages)
  return {
    id: sha256(JSON.stringify([place, passages])).slice(0, 12),
    summary: `${subject}: ${change}`,
    place,
    isContent: inWords || path.at(-1) === 'description',
    ...(isMedia && { isMedia }),
    ...(before !== undefined && { before }),
    ...(after !== undefined && { after }),
  }
}

export type PlacedDifference = readonly [Difference, Place | undefined]

/** The texts of a whole message, less its role and the types of its parts. */
function saidIn(message: Json | undefined): string[] {
  if (typeof message === 'string') return [message]
  if (Array.isArray(message)) return message.flatMap(saidIn)
  return isJsonObject(message) ? [message.content, message.parts, message.text].flatMap(saidIn) : []
}

/** Whole messages that came or went side by side, as the question and the answer of an example do. */
function messagesEdit(group: PlacedDifference[]): RequestEdit {
  const isAdded = group[0]![0].before === undefined
  const lines = group.map(
    ([{ before, after }, place]) =>
      `${place?.kind === 'message' ? place.role : ''}: ${saidIn(withoutMedia(before ?? after ?? null)).join(' ')}`,
  )
  const text = lines.join('\n')
  const change = `${isAdded ? 'added' : 'removed'} ${counted(group.length, 'message')}`
  return {
    id: sha256(
      JSON.stringify([change, group.map(([{ before, after }]) => textOfValue(before ?? after))]),
    ).slice(0, 12),
    summary: `Conversation: ${change}, ${truncate(text.replace(/\s+/g, ' '), LONGEST_QUOTE)}`,
    place: 'the conversation',
    isContent: true,
    ...(isAdded ? { after: text } : { before: text }),
  }
}

export function editsOf(placed: readonly PlacedDifference[]): RequestEdit[] {
  const isMessage = ([{ path, before, after }, place]: PlacedDifference): boolean =>
    place?.kind === 'message' &&
    path.length === 3 &&
    typeof path[2] === 'number' &&
    (before === undefined || after === undefined)
  const groups: PlacedDifference[][] = []
  for (const each of placed) {
    const last = groups.at(-1)?.at(-1)
    const follows =
      last &&
      isMessage(last) &&
      isMessage(each) &&
      Number(last[0].path[2]) + 1 === each[0].path[2] &&
      (last[0].before === undefined) === (each[0].before === undefined)
    if (follows) groups.at(-1)!.push(each)
    else groups.push([each])
  }
  return groups.map((group) => (isMessage(group[0]!) ? messagesEdit(group) : editOf(...group[0]!)))
}
