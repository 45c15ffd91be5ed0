const PIECES = [
  '{ } [ ] " \' , : ; \\ # & * ! | > - ? % @ ` . 0 -0 1e999 9007199254740993 null true ~ <<'.split(' '),
  '__proto__|constructor|$blob|$lines|"$blob": |&a |*a|<<: |!!binary |!!set |\\u'.split('|'),
  '\n|\r|\r\n|\n\n| |\t|\0|\u001B[2J|\uFEFF|\u202E|😀|İ|- |: |---\n'.split('|'),
  'data: |event: |{"a":|[]|{}|""|--b\r\n|not |1,000.5|<think>|```'.split('|'),
].flatMap((pieces) => pieces.map((piece) => Buffer.from(piece)))
const VALUES = [
  'null',
  '[]',
  '{}',
  '""',
  '-1',
  '1e999',
  'true',
  '"\\u001b[2J"',
  '[null]',
  '99999999999999999999',
]
const LONGEST_RUN = 100_000

/** One of the samples after one to four edits. A few edits make long runs, which show what is quadratic or recursive. */
export function mutate(samples: (string | Uint8Array)[], random: () => number): Buffer {
  const below = (count: number): number => Math.floor(random() * count)
  const pick = <Item>(items: Item[]): Item => items[below(items.length)]!
  let bytes = Buffer.from(pick(samples))
  const splice = (at: number, cut: number, added: Uint8Array): Buffer<ArrayBuffer> =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)])
  const excerpt = (from: Buffer, at = below(from.length)): Buffer =>
    from.subarray(at, at + 1 + below(pick([3, 40])))
  const edits: ((at: number) => Buffer<ArrayBuffer>)[] = [
    (at) => splice(at, below(2), pick(PIECES)),
    (at) => splice(at, 1, Buffer.of(below(pick([128, 128, 256])))),
    (at) => splice(at, 1 + below(20), Buffer.of()),
    (at) => splice(at, 0, excerpt(Buffer.from(pick(samples)))),
    (at) => (random() < 0.3 ? bytes.subarray(0, at) : splice(at, 0, excerpt(bytes, at))),
    // A value of another type keeps the syntax whole, and so reaches the code behind the parser.
    (at) => {
      const found = /(?<=: ?)(?:"[^"\n]*"|[\w./-]+|\[[^[\]]*\]|\{[^{}]*\})/.exec(
        bytes.toString('latin1', at, at + 500),
      )
      return found === null ? bytes : splice(at + found.index, found[0].length, Buffer.from(pick(VALUES)))
    },
  ]
  for (let left = 1 + below(pick([1, 4])); left > 0; left--) bytes = pick(edits)(below(bytes.length + 1))
  if (random() > 0.01) return bytes
  const at = below(bytes.length)
  const unit = random() < 0.5 ? pick(PIECES) : excerpt(bytes, at)
  return splice(
    at,
    0,
    Buffer.alloc(unit.length * Math.floor(LONGEST_RUN / (unit.length || 1)), unit.length ? unit : 0),
  )
}
