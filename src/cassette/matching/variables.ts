import { UUID } from '../../base/patterns.ts'
import { CLOCK_VALUE } from './clock-values.ts'
import { pathPattern, type Paths } from './machine-paths.ts'

const KINDS = ['path', 'uuid', 'date', 'time', 'weekday'] as const

/** A piece of a request that the machine, the dice or the clock may have put there. */
export interface Variable {
  kind: (typeof KINDS)[number]
  text: string
}

/** A text with its variables taken out. Two texts can only match where their frames are equal. */
export interface Template {
  frame: string
  variables: Variable[]
}

/** Finds UUIDs, dates and times, and these paths. */
export function variablePattern(paths: Paths): RegExp {
  return new RegExp(
    `(${pathPattern(paths)})|(${UUID.source.replaceAll('a-f', 'a-fA-F')})|${CLOCK_VALUE}`,
    'g',
  )
}

const WITHOUT_PATHS = variablePattern([])

export function replaceVariables(
  text: string,
  replace: (variable: Variable) => string,
  pattern: RegExp = WITHOUT_PATHS,
): string {
  return text.replace(pattern, (found, ...groups: unknown[]) =>
    replace({ kind: KINDS[groups.findIndex((group) => group !== undefined)] ?? 'date', text: found }),
  )
}

export function templateOf(text: string, pattern?: RegExp): Template {
  const variables: Variable[] = []
  const mark = (variable: Variable): string => {
    variables.push(variable)
    return `\u0001${variable.kind}`
  }
  return { frame: replaceVariables(text, mark, pattern), variables }
}
