import { ask } from './client.js'

process.send(await ask('Hello from a child.'), () => process.disconnect())
