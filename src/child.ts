// llmh in a worker or a child process that a test started. No entry point of the package.
import { joinParent } from './runners/processes/join-parent.ts'

joinParent()
