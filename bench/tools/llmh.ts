import type { Open } from '../job.ts'

// `--import llmh/register` does it all.
export const open: Open = async () => ({})
