// What `require('llmh')` gives: the ES module itself, which Jest's own `require` cannot load.
import { loadInRealRealm } from './runners/real-realm.ts'

// A copy, since Jest can neither spy on a module's namespace nor mock it.
Object.assign(exports as object, loadInRealRealm<object>(import.meta.url, './index.js'))
