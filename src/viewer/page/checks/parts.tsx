import type { ComponentChildren, JSX } from 'preact'
import type { Check } from '../../../project/last-run/model.ts'
import { Grid } from './grid.tsx'

interface Part {
  id: string
  label: string
  render(head: ComponentChildren): JSX.Element
}

/** The checks that are too large for a card, and get a screen each. */
export function partsOf(checks: Check[]): Part[] {
  return checks
    .filter((check) => check.kind === 'dataset')
    .map((check, index, { length }) => ({
      id: `data-${index + 1}`,
      label: length === 1 ? 'Data set' : (check.baseline?.name ?? `Data set ${index + 1}`),
      render: (head) => (
        <Grid key={index} check={check}>
          {head}
        </Grid>
      ),
    }))
}
