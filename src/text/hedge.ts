const HEDGES = [
  'maybe|perhaps|possibly|probably|presumably|apparently|arguably|potentially|conceivably',
  'might|may (?:be|have|not|vary|depend|well)|could (?:be|vary)|(?:un)?likely',
  '(?:seems?|appears?) (?:to|that|like)|it seems|it depends|in my opinion|as far as i know|to my knowledge',
  'i (?:think|believe|guess|suppose|suspect|would say|could be wrong)|hard to say',
  'not (?:entirely |completely |quite |totally )?(?:sure|certain|clear)|uncertain|unclear|unsure',
  "it(?:['’]s| is) possible|somewhat|generally|typically",
]
const HEDGE = new RegExp(`\\b(?:${HEDGES.join('|')})\\b`, 'gi')

/** How many English words and phrases of doubt a text holds, outside its code blocks. */
export function countHedges(text: string): number {
  return text.replace(/```[^]*?(?:```|$)/g, '').match(HEDGE)?.length ?? 0
}
