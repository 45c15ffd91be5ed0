import { isAbsolute, relative, sep } from 'node:path'

/** A path as a message shows it: from the working folder where it lies below it. */
export function displayPath(path: string): string {
  const near = relative(process.cwd(), path)
  if (near === '') return '.'
  return near.split(sep)[0] === '..' || isAbsolute(near) ? path : near.replaceAll(sep, '/')
}

/** `file:line` for a message, or the file alone. */
export function displayPlace(path: string, line: number | undefined): string {
  return line === undefined ? displayPath(path) : `${displayPath(path)}:${line}`
}

/** The path from `folder`, written alike on every system. */
export function slashedPath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, '/')
}
