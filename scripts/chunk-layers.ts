// esbuild makes a chunk for each set of entry points that share code: some forty files at start-up, and Node
// takes longer to find and link a file than to compile it. Here modules are put into a few layers, and whatever
// needs one module of a layer imports all of it, so that each layer comes out as one chunk.
import { readFileSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild'

/** What a test process loads at one time: the paths of the modules that are asked for. The first is start-up. */
export type Moments = string[][]

const idOf = (path: string): string => relative('.', path).replaceAll('\\', '/')
const from = (id: string): string => JSON.stringify(resolve(id))

function closureOf({ inputs }: Metafile, roots: string[]): Set<string> {
  const reached = new Set(roots)
  for (const id of reached) {
    for (const { path, kind, external } of inputs[id]?.imports ?? [])
      if (!external && kind === 'import-statement') reached.add(path)
  }
  return reached
}

/** The modules of src/, grouped by the moments that need them. All that start-up needs is one layer. */
function layersOf(graph: Metafile, moments: Moments, entries: string[]): string[][] {
  const needs = moments.map((roots) => closureOf(graph, roots))
  const layers = new Map<string, string[]>()
  for (const id of new Set(needs.flatMap((ids) => [...ids]))) {
    // An entry point may have side effects, and so belongs to no layer.
    if (!id.startsWith('src/') || entries.includes(id)) continue
    const name = needs[0]?.has(id) ? 'start' : needs.map((ids) => ids.has(id)).join()
    layers.set(name, [...(layers.get(name) ?? []), id])
  }
  return [...layers.values()]
}

function wholeLayers(graph: Metafile, layers: string[][], roots: string[]): string[] {
  const reached = closureOf(graph, roots)
  const touched = layers.filter((layer) => layer.some((id) => reached.has(id))).flat()
  return touched.every((id) => reached.has(id)) ? touched : wholeLayers(graph, layers, [...roots, ...touched])
}

/** A plugin for a build with `options`, whose entry points are a list of paths. */
export async function chunkLayers(options: BuildOptions, moments: Moments): Promise<Plugin> {
  const { metafile: graph } = await build({ ...options, write: false, sourcemap: false, metafile: true })
  const entries = (options.entryPoints as string[]).map(idOf)
  const layers = layersOf(graph, moments, entries)
  // Everything imports start-up, which is loaded anyway. esbuild's own helpers then land in its chunk.
  const importsFor = (roots: string[]): string =>
    wholeLayers(graph, layers, [...(layers[0] ?? []), ...roots])
      .map((id) => `import ${from(id)}\n`)
      .join('')
  return {
    name: 'chunk-layers',
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/, namespace: 'file' }, ({ path }) =>
        entries.includes(idOf(path))
          ? { contents: `${readFileSync(path, 'utf8')}\n${importsFor([idOf(path)])}`, loader: 'ts' }
          : undefined,
      )
      // The target of an `import()` may lie in a layer itself, so it gets a front that does the importing.
      bundler.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import') return undefined
        const id = idOf(resolve(resolveDir, path))
        return { namespace: 'front', path: moments.find((roots) => roots.includes(id))?.[0] ?? id }
      })
      bundler.onLoad({ filter: /./, namespace: 'front' }, ({ path }) => {
        const roots = moments.find(([first]) => first === path) ?? [path]
        const exports = roots.map((id) => `export * from ${from(id)}\n`).join('')
        return { contents: importsFor(roots) + exports, resolveDir: '.' }
      })
    },
  }
}
