import type { ComponentChildren, JSX } from 'preact'
import type { RunTest } from '../../../project/last-run/model.ts'
import { Comparison } from './comparison.tsx'
import { Grid } from './grid.tsx'
import { RankingView } from './ranking.tsx'

interface Part {
  id: string
  label: string
  render(head: ComponentChildren): JSX.Element
}

/** The checks that are too large for a card, and get a screen each. */
export function partsOf({ checks = [], comparisons = [], rankings = [] }: Partial<RunTest> = {}): Part[] {
  const compared = comparisons.map((check, index): Part => ({
    id: `comparison-${index + 1}`,
    label: `${check.names.before} → ${check.names.after}`,
    render: (head) => (
      <Comparison key={index} check={check}>
        {head}
      </Comparison>
    ),
  }))
  const ranked = rankings.map((ranking, index): Part => ({
    id: `ranking-${index + 1}`,
    label: rankings.length === 1 ? 'Ranking' : `Ranking ${index + 1}`,
    render: (head) => (
      <RankingView key={index} ranking={ranking}>
        {head}
      </RankingView>
    ),
  }))
  const grids = checks
    .filter((check) => check.kind === 'dataset')
    .map((check, index, { length }): Part => ({
      id: `data-${index + 1}`,
      label: length === 1 ? 'Data set' : (check.baseline?.name ?? `Data set ${index + 1}`),
      render: (head) => (
        <Grid key={index} check={check}>
          {head}
        </Grid>
      ),
    }))
  return [...ranked, ...compared, ...grids]
}
