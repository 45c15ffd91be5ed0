// The part of each runner's entry point that lives outside the runner's own loader. No entry point of the package.
export { attachToJest } from './runners/jest/attach.ts'
export { attachToMocha, snapshotLLM } from './runners/mocha/attach.ts'
export { attachToVitest } from './runners/vitest/attach.ts'
export { attachToPlaywright } from './runners/playwright/attach.ts'
