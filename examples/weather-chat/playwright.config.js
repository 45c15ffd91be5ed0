import { defineConfig } from '@playwright/test'

const url = `http://127.0.0.1:${process.env.PORT ?? 3000}`

export default defineConfig({
  fullyParallel: true,
  // A recording waits for the model.
  expect: { timeout: 30_000 },
  use: { baseURL: url },
  webServer: { command: 'node --import llmh/register server.js', url },
})
