// A custom provider for `llmh run`: a Hugging Face model on this computer, kept loaded in one Python process.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

export async function getCaller({ model = 'google/flan-t5-small' } = {}) {
  const script = fileURLToPath(new URL('generate.py', import.meta.url))
  const python = spawn(process.env.PYTHON ?? 'python3', [script, model], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  // Either error also ends its output, which `nextLine` reports.
  python.on('error', (error) => console.error(error.message))
  python.stdin.on('error', () => {})
  const lines = createInterface({ input: python.stdout })[Symbol.asyncIterator]()

  // Python answers in the order of asking, and the iterator hands out lines in the order of reading.
  async function nextLine() {
    const { value, done } = await lines.next()
    if (done)
      throw new Error(
        'Python has stopped. Install torch and transformers, or set PYTHON to a Python that has them.',
      )
    return JSON.parse(value)
  }

  await nextLine()
  return (prompt) => {
    python.stdin.write(`${JSON.stringify(prompt)}\n`)
    return nextLine()
  }
}
