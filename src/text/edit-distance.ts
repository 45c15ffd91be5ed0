// Myers's bit-vector algorithm (1999), 32 rows of the table at a time. `fastest-levenshtein` has the
// same one, but branches on each carry, which makes it about twice as slow on long texts.

/** For each UTF-16 unit, the rows of the current block that hold it. All zero between blocks. */
let rowsOf: Int32Array | undefined

/** Takes the horizontal differences above a block, and leaves those of its last row. 1 is up and 2 is down. */
function advance(rows: Int32Array, lastRow: number, columns: Uint16Array, steps: Uint8Array): void {
  let up = -1
  let down = 0
  for (let column = 0; column < columns.length; column++) {
    const equal = rows[columns[column]!]!
    const step = steps[column]!
    const stepDown = step >>> 1
    const vertical = equal | down
    const horizontal = ((((equal | stepDown) & up) + up) ^ up) | equal | stepDown
    const rise = down | ~(horizontal | up)
    const fall = up & horizontal
    steps[column] = ((rise >>> lastRow) & 1) | (((fall >>> lastRow) & 1) << 1)
    const shiftedRise = (rise << 1) | (step & 1)
    up = (fall << 1) | stepDown | ~(vertical | shiftedRise)
    down = shiftedRise & vertical
  }
}

/** The Levenshtein distance, in UTF-16 units. */
export function editDistance(a: string, b: string): number {
  const rows = (rowsOf ??= new Int32Array(0x10000))
  const columns = new Uint16Array(b.length)
  for (let at = 0; at < b.length; at++) columns[at] = b.charCodeAt(at)
  const steps = new Uint8Array(b.length).fill(1)
  for (let start = 0; start < a.length; start += 32) {
    const end = Math.min(start + 32, a.length)
    for (let at = start; at < end; at++) rows[a.charCodeAt(at)]! |= 1 << (at - start)
    advance(rows, end - start - 1, columns, steps)
    for (let at = start; at < end; at++) rows[a.charCodeAt(at)] = 0
  }
  return steps.reduce((distance, step) => distance + (step & 1) - (step >>> 1), a.length)
}
