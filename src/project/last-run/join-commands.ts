/** A runner's command ends in its file, and then in what unsets the mode or leaves a package's folder. */
function split(command: string): [head: string, file: string, tail: string] | undefined {
  const tail = /(?: \} finally \{[^}]*\})?(?:\)|; Pop-Location)?$/.exec(command)?.[0] ?? ''
  const words: string[] =
    command.slice(0, command.length - tail.length).match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? []
  const takesSeveral = words.includes('--test') || (words.includes('npx') && !words.includes('llmh'))
  return takesSeveral ? [words.slice(0, -1).join(' '), words.at(-1)!, tail] : undefined
}

/** One command line that does what several do. A runner gets all its files at once. */
export function joinCommands(commands: string[]): string {
  const groups = new Map<string, { files: string[]; tail: string }>()
  for (const command of new Set(commands)) {
    const [head, file, tail] = split(command) ?? [command, '', '']
    if (!groups.get(head)?.files.push(file)) groups.set(head, { files: [file], tail })
  }
  return [...groups]
    .map(([head, { files, tail }]) => [head, ...files.sort()].join(' ').trimEnd() + tail)
    .join('; ')
}
