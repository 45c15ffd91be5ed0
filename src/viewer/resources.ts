import { realpathSync } from 'node:fs'
import { resolve, sep } from 'node:path'
import { codeOf, LlmhError, messageOf } from '../base/errors.ts'
import type { Json } from '../base/json/json.ts'
import {
  type OpenCassettes,
  openCassettes,
  readConversation,
  readExchanges,
  readImage,
} from '../project/changes/conversation.ts'
import type { Conversation, FileVersion } from '../project/changes/model.ts'
import { projectOf, type Workspace } from '../project/workspace.ts'
import { type Image, NAMES, type Resource, type BeforeAndAfter, type View } from './model.ts'
import { pack } from './pack.ts'

function withoutLinks(path: string): string {
  try {
    return realpathSync(path)
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return path
    throw error
  }
}

/** A link, or the notes of a run from elsewhere, can name any file. */
function checkInside(workspace: Workspace, { path, commit }: FileVersion): void {
  const [{ root }, { cassettesDir }] = [workspace, projectOf(workspace, path)]
  const follow = commit === undefined ? withoutLinks : (each: string): string => each
  if (follow(resolve(root, path)).startsWith(follow(cassettesDir) + sep)) return
  throw new LlmhError('LLMH_NOT_FOUND', `${path} is not in the cassettes folder, so it is not shown.`)
}

function imageOf(cassettes: OpenCassettes, cassette: FileVersion, blob: string): Image {
  const image = readImage(cassettes, cassette, blob)
  if (image === undefined) throw new LlmhError('LLMH_NOT_FOUND', `${cassette.path} no longer has this image.`)
  return { type: image.type, base64: Buffer.from(image.bytes).toString('base64') }
}

interface Reader {
  files: FileVersion[]
  read: (cassettes: OpenCassettes) => unknown
}

/** All that a page may ask for: the conversations of the tests that it lists, with their images and raw calls. */
export class Resources {
  readonly #settings: Workspace
  readonly #readers = new Map<string, Reader>()

  constructor(settings: Workspace) {
    this.#settings = settings
  }

  allow({ changes, run }: View): void {
    const changed = new Set(changes?.tests.map(({ id }) => id))
    const unchanged = run?.tests.filter(({ id }) => !changed.has(id)) ?? []
    for (const { before, after } of changes?.tests ?? []) this.#allowSides({ before, after })
    for (const { cassette } of unchanged) if (cassette) this.#allowSides({ after: cassette })
  }

  async read(name: string): Promise<Resource | undefined> {
    const reader = this.#readers.get(name)
    return reader && this.#resourceOf(reader)
  }

  /** All of them, the most wanted first. An image is listed once its conversation has been read. */
  async *readAll(): AsyncGenerator<[name: string, Resource]> {
    const files = [...this.#readers.values()].flatMap((reader) => reader.files)
    const cassettes = openCassettes(this.#settings.root, files)
    try {
      for (const kind of ['conversation', 'image', 'exchanges'])
        for (const [name, reader] of [...this.#readers].filter(([each]) => each.startsWith(kind)))
          yield [name, await this.#resourceOf(reader, cassettes)]
    } finally {
      cassettes.close()
    }
  }

  async #resourceOf({ files, read }: Reader, shared?: OpenCassettes): Promise<Resource> {
    let own: OpenCassettes | undefined
    try {
      for (const file of files) checkInside(this.#settings, file)
      return { value: await read(shared ?? (own = openCassettes(this.#settings.root, files))) }
    } catch (error) {
      return { error: messageOf(error) }
    } finally {
      own?.close()
    }
  }

  #allowSides(sides: BeforeAndAfter): void {
    const files = [sides.before, sides.after].filter((file) => file !== undefined)
    this.#readers.set(NAMES.conversation(sides), {
      files,
      read: async (cassettes) => {
        const rules = projectOf(this.#settings, files[0]?.path ?? '')
        const conversation = await readConversation(cassettes, rules, sides)
        this.#allowImages(sides, conversation)
        return conversation
      },
    })
    for (const file of files)
      this.#readers.set(NAMES.exchanges(file), {
        files: [file],
        read: (cassettes) => pack(readExchanges(cassettes, file) as unknown as Json),
      })
  }

  #allowImages(sides: BeforeAndAfter, { rows }: Conversation): void {
    for (const side of ['before', 'after'] as const) {
      const media = rows.flatMap((row) => row[side]?.messages ?? []).flatMap((message) => message.media ?? [])
      for (const blob of media.flatMap((each) => each.blob ?? []))
        this.#readers.set(NAMES.image(blob), {
          files: [sides[side]!],
          read: (cassettes) => imageOf(cassettes, sides[side]!, blob),
        })
    }
  }
}
