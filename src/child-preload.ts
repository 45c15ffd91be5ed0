// What `--require` loads in each Node child of a test. It is CommonJS, so that a Node too old for llmh still starts.
import { createRequire } from 'module'

if ((process.features as { require_module?: boolean }).require_module)
  createRequire(import.meta.url)('./child.js')
