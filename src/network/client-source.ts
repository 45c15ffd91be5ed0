import { EventEmitter } from 'node:events'
import { patch } from './patch.ts'
import { Source } from './source.ts'

type Init = (this: object, options: unknown) => void
/** Sees each EventEmitter as its constructor begins. */
type Watcher = (emitter: object) => void

const watchers: Watcher[] = []

const watching = (init: Init): Init =>
  function (options) {
    init.call(this, options)
    for (const watch of watchers) watch(this)
  }

/**
 * A source for a client that msw 2 cannot see. Every client's request, session or dispatcher is an
 * EventEmitter, and Node's own `domain` module watches them being made in this way. So llmh loads no
 * client to patch it, and it finds every copy of undici, bundled ones included.
 */
export class ClientSource extends Source {
  readonly #watch: Watcher

  constructor(watch: Watcher) {
    super()
    this.#watch = watch
  }

  enable(): void {
    watchers.push(this.#watch)
    patch(EventEmitter, 'init', watching)
  }
}
