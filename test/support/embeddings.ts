// The real local models, for tests and scripts. A test skips where its model is absent, but never in CI.
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { EMBEDDING_MODEL } from '../../src/text/embed.ts'
import { modelFolder as download } from '../../src/text/local-models/model-folder.ts'
import { link, repository } from './project.ts'

const packages = join(repository, 'test/embeddings/node_modules')
const cache = join(packages, '.cache')

/** What a child process needs to download the model, or to find it downloaded. */
export const embeddingsEnv = {
  XDG_CACHE_HOME: cache,
  NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  HF_ENDPOINT: process.env.HF_ENDPOINT,
}

/** The default embedding model's folder, once `needsEmbeddingModel` has fetched it. */
export const modelFolder = join(cache, 'llmh/models/Xenova/all-MiniLM-L6-v2')

/** Where .ci/run has scripts/export-entailment-model.py write the entailment model. */
export const entailmentFolder = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'llmh-ci/nli-deberta-v3-xsmall',
)

const inCI = Boolean(process.env.CI || process.env.LLMH_TEST_MODELS)

/** Options for a test that runs the entailment model. */
export const needsEntailmentModel = {
  skip:
    inCI || existsSync(join(entailmentFolder, 'onnx/model_quantized.onnx'))
      ? false
      : `the entailment model is absent: run python scripts/export-entailment-model.py ${entailmentFolder}`,
}

/** Options for a test that runs the embedding model, which is downloaded once, into a cache that all share. */
export async function needsEmbeddingModel() {
  const own = process.env.XDG_CACHE_HOME
  process.env.XDG_CACHE_HOME = cache
  try {
    await download(EMBEDDING_MODEL, EMBEDDING_MODEL.defaultName)
    return { skip: false }
  } catch (error) {
    if (inCI) throw error
    return { skip: `the embedding model is absent. ${error.message}` }
  } finally {
    if (own === undefined) delete process.env.XDG_CACHE_HOME
    else process.env.XDG_CACHE_HOME = own
  }
}

/** Installs Transformers.js in a project. Give `embeddingsEnv` to its child processes. */
export function installEmbeddings(project, name = '@huggingface/transformers') {
  link(join(packages, name), join(project.dir, 'node_modules', name))
  return project
}

/** Lets this process run a model. It moves to a new working folder, since llmh looks for the package from there. */
export function useEmbeddings(name = '@huggingface/transformers') {
  const dir = mkdtempSync(join(tmpdir(), 'llmh-embeddings-'))
  process.on('exit', () => rmSync(dir, { recursive: true, force: true }))
  installEmbeddings({ dir }, name)
  mkdirSync(cache, { recursive: true })
  process.env.XDG_CACHE_HOME = cache
  process.chdir(dir)
}
