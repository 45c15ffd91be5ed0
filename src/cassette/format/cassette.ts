import type { Interaction } from '../../wire/interaction.ts'

export const FORMAT_VERSION = 2

export interface Cassette {
  /** The test's full title. */
  test?: string
  calls: Interaction[]
}
