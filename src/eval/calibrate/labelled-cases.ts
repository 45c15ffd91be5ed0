import { counted } from '../../base/terminal/printable.ts'
import { badArgument } from '../arguments.ts'
import { badCase, type Case, type CaseKind, readCases } from '../dataset/cases.ts'
import { show } from '../show.ts'

export interface LabelledCase {
  /** An answer: text, a JSON value or an SDK's response. */
  output: unknown
  /** Whether you hold the answer to be good. */
  label: boolean
  input?: unknown
  expected?: unknown
  id?: string | number
}

// One question often has a good answer and a bad one, so it is the answer that names a case.
const LABELLED: CaseKind = { subject: 'output', columns: ['id', 'input', 'expected', 'output', 'label'] }

function labelOf({ place, values: { label } }: Case): boolean {
  const written = ['string', 'number', 'boolean'].includes(typeof label) ? String(label).trim() : ''
  if (/^(?:true|yes|y|1(?:\.0)?|pass|good)$/i.test(written)) return true
  if (/^(?:false|no|n|0(?:\.0)?|fail|bad)$/i.test(written)) return false
  const problem = (label ?? '') === '' ? 'this case has no label' : `the label ${show(label)} is not known`
  throw badCase(place, `${problem}. Give it the label true for a good answer, or false for a bad one.`)
}

export async function readLabelledCases(
  source: unknown,
  root: string,
): Promise<(Case & { label: boolean })[]> {
  const cases = (await readCases(source, root, LABELLED)).map((each) => {
    if (each.values.output === undefined)
      throw badCase(each.place, 'this case has no output. Put the answer to be judged in a field "output".')
    return { ...each, label: labelOf(each) }
  })
  const { label, place } = cases[0]!
  if (cases.every(({ values }) => values.output === ''))
    throw badCase(place, 'every output is blank. Put the answers to be judged in the field "output".')
  if (cases.some((each) => each.label !== label)) return cases
  throw badArgument(
    'calibrate',
    `every label is ${label} (${counted(cases.length, 'case')}), so a metric that always ${label ? 'passes' : 'fails'} would agree fully. Add ${label ? 'bad' : 'good'} answers, with the label ${!label}.`,
  )
}
