// The real embedding model, for tests and scripts. It is downloaded once, into a cache that all share.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { link, repository } from './project.ts'

const packages = join(repository, 'test/embeddings/node_modules')
const cache = join(packages, '.cache')

/** What a child process needs to download the model, or to find it downloaded. */
export const embeddingsEnv = {
  XDG_CACHE_HOME: cache,
  NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  HF_ENDPOINT: process.env.HF_ENDPOINT,
}

/** The default model's folder, once something has been embedded. */
export const modelFolder = join(cache, 'llmh/models/Xenova/all-MiniLM-L6-v2')

/** Installs Transformers.js in a project. Give `embeddingsEnv` to its child processes. */
export function installEmbeddings(project, name = '@huggingface/transformers') {
  link(join(packages, name), join(project.dir, 'node_modules', name))
  return project
}

/** Lets this process embed. It moves to a new working folder, since llmh looks for the package from there. */
export function useEmbeddings(name = '@huggingface/transformers') {
  const dir = mkdtempSync(join(tmpdir(), 'llmh-embeddings-'))
  process.on('exit', () => rmSync(dir, { recursive: true, force: true }))
  installEmbeddings({ dir }, name)
  mkdirSync(cache, { recursive: true })
  process.env.XDG_CACHE_HOME = cache
  process.chdir(dir)
}
