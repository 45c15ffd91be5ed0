// Loaded with `require` when a test's children have made calls, which may be as the process exits. No entry point of the package.
export { adoptCalls } from './recording/adopt-calls.ts'
