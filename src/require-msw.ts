// What `require('llmh/msw')` gives. See require.ts.
import { loadInRealRealm } from './runners/real-realm.ts'

Object.assign(exports as object, loadInRealRealm<object>(import.meta.url, './msw.js'))
