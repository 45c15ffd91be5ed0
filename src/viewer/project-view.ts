import { basename } from 'node:path'
import { messageOf } from '../base/errors.ts'
import { findChanges } from '../project/changes/find-changes.ts'
import type { Changes } from '../project/changes/model.ts'
import type { LastRun } from '../project/last-run/model.ts'
import { readLastRun } from '../project/last-run/read-last-run.ts'
import { lastDecision } from '../project/review/decide.ts'
import type { Workspace } from '../project/workspace.ts'
import { notesOnSamples, outlineChanges } from '../reports/changes-outline.ts'
import { outlineRun } from '../reports/run-outline.ts'
import { effectOf, opened } from './drift-view.ts'
import type { View } from './model.ts'
import { toHtml } from './to-html.ts'
import { readLastTrial } from './trial-view.ts'

function viewOf({ root }: Workspace, changes?: Changes, run?: LastRun): View {
  return {
    title: basename(root),
    changes: changes && {
      ...opened(changes, outlineChanges(changes)),
      effects: changes.findings.map(effectOf),
      notes: [...changes.unusedSamples.map(({ message }) => message), ...notesOnSamples(changes)],
    },
    run: run && opened(run, outlineRun(run)),
  }
}

export async function readProjectView(settings: Workspace, ref: string): Promise<View> {
  const view = viewOf(settings, await findChanges(settings, ref, true), await readLastRun(settings))
  try {
    return { ...view, undo: lastDecision(settings), trial: readLastTrial(settings.root) }
  } catch (error) {
    return { ...view, problems: [messageOf(error)] }
  }
}

/** What `llmh diff` or `llmh report` found, as one file. */
export function reportPage(report: Changes | LastRun, settings: Workspace): Promise<string> {
  return toHtml('ref' in report ? viewOf(settings, report) : viewOf(settings, undefined, report), settings)
}
