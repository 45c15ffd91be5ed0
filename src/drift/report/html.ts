import { truncate } from '../../base/terminal/plain-text.ts'
import type { Comparison, PromptDrift, TaskDrift } from '../drift-report.ts'
import { toSvg } from './chart.ts'
import { COLOURS, escapeMarkup } from './markup.ts'
import { cellsOf, COLUMNS, reasonsOf, toneOf } from './wording.ts'

// The rest stay folded, which keeps a page of a thousand prompts quick.
const PROMPTS_OPEN = 10

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1100px; margin: 0 auto; padding: 16px }
h1 { font-size: 15px; color: ${COLOURS.quiet}; margin: 0 }
h2 { font-size: 19px; margin: 32px 0 8px }
h3 { font-size: 14px; margin: 0 0 4px; overflow-wrap: anywhere }
.wide { overflow-x: auto }
svg { width: 100%; min-width: 720px; height: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 4px 12px 4px 0 }
tbody, details { border-top: 1px solid #e3e7ec }
td[colspan] { color: ${COLOURS.quiet}; font-size: 14px; padding: 0 0 4px 16px }
summary { cursor: pointer; padding: 8px 0; overflow-wrap: anywhere }
summary span, small { color: ${COLOURS.quiet} }
.text { white-space: pre-wrap; overflow-wrap: anywhere; margin: 0 0 8px }
.sides { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 16px; margin-bottom: 8px }
.sides .text { font: 13px/1.45 ui-monospace, monospace; background: #f4f6f8; padding: 8px; max-height: 24em; overflow-y: auto }
.wrong { color: ${COLOURS.regression} }
${Object.entries(COLOURS)
  .map(([tone, colour]) => `.${tone} td:last-child { color: ${colour}; font-weight: 600 }`)
  .join('\n')}`

function element(tag: string, text: string, attributes = ''): string {
  return `<${tag}${attributes && ` ${attributes}`}>${escapeMarkup(text)}</${tag}>`
}

function taskRows(task: TaskDrift): string {
  const cells = cellsOf(task).map((cell) => element('td', cell))
  const reasons = reasonsOf(task).map(
    (reason) => `<tr>${element('td', reason, `colspan="${COLUMNS.length}"`)}</tr>`,
  )
  return `<tbody><tr class="${toneOf(task)}">${element('th', task.taskType, 'scope="row"')}${cells.join('')}</tr>${reasons.join('')}</tbody>`
}

function side(version: string, answers: PromptDrift['before']): string {
  const shown = answers.map(({ response, passed }) => {
    const mark =
      passed === undefined ? '' : passed ? '<small>✓ correct</small>' : '<small class="wrong">✗ wrong</small>'
    return (
      mark +
      (response === ''
        ? '<p><small>(empty)</small></p>'
        : element('div', response, 'class="text" dir="auto"'))
    )
  })
  return `<section>${element('h3', version)}${shown.join('')}</section>`
}

function promptDetails(
  { promptId, taskType, prompt, drift, before, after }: PromptDrift,
  open: boolean,
  report: Comparison,
): string {
  return [
    `<details${open ? ' open' : ''}>`,
    `<summary>${element('b', promptId)} ${element('span', `${taskType} · drift ${drift.toFixed(3)}`)} ${escapeMarkup(truncate(prompt, 60))}</summary>`,
    prompt.length > 60 ? element('div', prompt, 'class="text" dir="auto"') : '',
    `<div class="sides">${side(report.before, before)}${side(report.after, after)}</div>`,
    '</details>',
  ].join('')
}

/** One page that needs no other file, runs no script and may fetch nothing. */
export function toHtml(report: Comparison): string {
  return [
    '<!doctype html>',
    '<html lang="en">',
    '<meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    element('title', `Drift: ${report.before} → ${report.after}`),
    `<style>${STYLE}</style>`,
    '<h1>llmh drift report</h1>',
    `<div class="wide">${toSvg(report)}</div>`,
    ...report.notes.map((note) => element('p', note)),
    '<h2>Scorecard</h2>',
    `<div class="wide"><table><thead><tr>${COLUMNS.map((name) => element('th', name, 'scope="col"')).join('')}</tr></thead>`,
    ...report.tasks.map(taskRows),
    '</table></div>',
    '<h2>Answers, worst first</h2>',
    ...report.prompts.map((prompt, at) => promptDetails(prompt, at < PROMPTS_OPEN, report)),
    '</html>\n',
  ].join('\n')
}
