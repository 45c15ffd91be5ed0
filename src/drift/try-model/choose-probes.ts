import { LlmhError } from '../../base/errors.ts'
import { printable } from '../../base/terminal/printable.ts'
import { familyOf } from '../../providers/family.ts'
import type { Probe } from './probes.ts'

const FAMILY_BY_NAME: [RegExp, string][] = [
  [/^claude/, 'anthropic'],
  [/^(?:gpt|chatgpt|o\d)/, 'openai'],
  [/^gemini/, 'gemini'],
]

function familyOfProbe({ request }: Probe): string {
  return familyOf(new URL(request.url))
}

function modelsOf(probes: readonly Probe[]): string {
  return printable([...new Set(probes.map(({ model }) => model))].join(', '))
}

/** The requests that suit `model`: those recorded from the model `from`, and else those of its protocol. */
export function chooseProbes(probes: readonly Probe[], model?: string, from?: string): readonly Probe[] {
  if (from !== undefined) {
    const chosen = probes.filter((probe) => probe.model === from)
    if (chosen.length > 0) return chosen
    throw new LlmhError(
      'LLMH_NOTHING_TO_TRY',
      `No call was recorded from "${printable(from)}". Give --from one of: ${modelsOf(probes)}.`,
    )
  }
  if (model === undefined || new Set(probes.map(familyOfProbe)).size === 1) return probes
  const family = FAMILY_BY_NAME.find(([name]) => name.test(model))?.[1]
  const chosen = probes.filter((probe) => familyOfProbe(probe) === family)
  if (chosen.length > 0) return chosen
  throw new LlmhError(
    'LLMH_BAD_ARGUMENT',
    `The cassettes use several protocols, and a request goes only to a model of its own. Say which model "${printable(model)}" replaces, with --from and one of: ${modelsOf(probes)}.`,
  )
}
