// The closed word classes of English that the guards need.

export function wordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/))
}

export const ARTICLES = wordSet('a an the')
export const COPULAS = wordSet('be am is are was were been being')
export const COORDINATORS = wordSet('and or nor & , ; /')

const PREPOSITIONS = wordSet(`
  about above across after against along amid among around as at before behind below beneath beside besides
  between beyond by despite down during for from in inside into near of off on onto out outside over per since
  than through throughout till to toward towards under until up upon via with within without`)

/** Words after which a negation no longer applies. */
export const CLAUSE_BREAKS = wordSet(
  'but and because although though while whereas so if when which , ; : . ! ? ( ) ， 。',
)

export const FUNCTION_WORDS = new Set([
  ...ARTICLES,
  ...COPULAS,
  ...PREPOSITIONS,
  ...wordSet(`
    and or nor but so yet if because although though while whereas when where whether that this these those which
    who whom whose what why how there here then i me my mine we us our ours you your yours he him his she her hers
    it its they them their theirs myself yourself himself herself itself ourselves themselves have has had having
    do does did done will would shall should can could may might must also just very too quite really such some any
    each other another own not no please`),
])

/** Ordinary words that often open a sentence or a heading, so that their capital marks no name. */
export const OPENERS = wordSet(`
  according actually additionally afterwards again almost already alright also alternatively altogether anyone
  anything anyway apart apologies ask assume avoid based bear both bring call certainly check cheers choose click
  come compare consider contact create currently dear due either else enjoy ensure enter even eventually every
  everybody everyone everything example feel find finally follow further furthermore get give given glad go got
  greetings hello help hence hey hi however imagine indeed instead keep know later let like likewise look make
  maybe meanwhile moreover nevertheless next nonetheless note now oh ok okay once otherwise overall overview people
  perhaps pick plus press put rather read regardless regards remember run say see select send set several similarly
  simply somebody someone something sometimes soon sorry step still summary suppose sure take tell thank thanks
  therefore think thus tip today together try turn type unless unlike use visit wait welcome well whatever whenever
  whilst write`)

const IRREGULAR_FORMS = `
  arise arose arisen, awake awoke, become became, begin began begun, bend bent, break broke broken, bring brought,
  build built, buy bought, catch caught, child children, choose chose chosen, come came, die dying died, draw drew drawn,
  drink drank, drive drove driven, eat ate eaten, fall fell fallen, feel felt, fight fought, find found, fly flew flown,
  foot feet, forbid forbade forbidden, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
  go went gone goes, grow grew grown, hide hid hidden, hold held, keep kept, know knew known, lead led, lend lent,
  lose lost, make made, man men, meet met, pay paid, person people, ride rode ridden, rise rose risen, run ran,
  say said, see saw seen, sell sold, send sent, shrink shrank shrunk, sink sank sunk, sit sat, sleep slept,
  speak spoke spoken, spend spent, stand stood, steal stole stolen, take took taken, teach taught, tell told,
  think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn, wife wives, win won,
  withdraw withdrew withdrawn, woman women, write wrote written, toward towards, among amongst, grey gray`

/** `bought` gives `buy`. */
export const BASE_FORMS = new Map(
  IRREGULAR_FORMS.split(',').flatMap((entry) => {
    const [base = '', ...forms] = wordSet(entry)
    return forms.map((form) => [form, base] as const)
  }),
)
