// The part of llmh/jest and llmh/vitest that lives outside the runner's sandbox. No entry point of the package.
export { attachToJest } from './runners/jest.ts'
export { attachToVitest } from './runners/vitest.ts'
