// A project that was recorded and committed, and then recorded again after one word of its prompt changed.
// The model is scripted: no reply here came from a real one.
import { execFileSync } from 'node:child_process'
import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { completion, RECORD, sendJson, startUpstream } from '../support/upstream.ts'
import { createProject, expectExit, repository } from '../support/project.ts'

export const MARKUP = '</script><img src=x onerror="document.title=`ran`"> <!-- ![a](http://127.0.0.1/a.png)'
// A teal rectangle of 96 by 48 pixels.
export const FRAME =
  'iVBORw0KGgoAAAANSUhEUgAAAGAAAAAwAQMAAADU2O2MAAAAA1BMVEUUjIzPbS46AAAAD0lEQVR4nGNgGAWjgH4AAAJwAAHqwlW6AAAAAElFTkSuQmCC'
const PRICES = { helmet: '£45', pump: '£18', lock: '£32', bell: '£6' }

function reply({ messages }, isEdited) {
  const asked = JSON.stringify(messages.find(({ role }) => role === 'user').content)
  const results = messages.filter(({ role }) => role === 'tool').length
  const call = (name) => ({ toolCalls: [{ name, arguments: { id: Number(/\d{4}/.exec(asked)[0]) } }] })
  const [before, after] = (() => {
    const item = /the (\w+) cost/.exec(asked)?.[1]
    const price = `The ${item} costs ${PRICES[item]}.`
    if (item)
      return [price, /lock|pump.*\(2\)/.test(asked) ? 'Prices vary, so please ask in the shop.' : price]
    if (/order/.test(asked) && results === 0) return [call('find_order')]
    if (/1042/.test(asked))
      return [
        'Order 1042 has shipped and is in Leeds.',
        'Order 1042 has shipped and is now at our depot in York.',
      ]
    if (/2210/.test(asked) && results === 1)
      return [call('refund'), 'I am sorry about the wheel. Could you send a photo of the damage first?']
    if (/2210/.test(asked)) return ['I have refunded order 2210.']
    if (/brakes/.test(asked))
      return ['Open the valve and squeeze the lever.', "I'm sorry, but I can't help with that."]
    if (/colour/.test(asked)) return ['The frame is teal.']
    return [/Quote/.test(asked) ? MARKUP : 'Our website has all the details.']
  })()
  const said = (isEdited && after) || before
  return typeof said === 'string' ? { text: said } : said
}

export const git = (project, ...args) =>
  execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
    cwd: project.dir,
    stdio: 'pipe',
  })

export const runTests = (project, env) =>
  project.node(['--liftoff-only', '--import', 'llmh/register', 'shop.test.js'], env)

/** Gives a function that makes a copy of the project, or puts a copy back as it was. */
export async function recordShop(t) {
  let isEdited = false
  const upstream = await startUpstream(t, (request, response) => {
    const said = reply(request.json, isEdited || request.json.model === 'gpt-4.1-mini')
    const [prompt_tokens, completion_tokens] = [request.json, said].map(
      (each) => JSON.stringify(each).length >> 2,
    )
    sendJson(response, 200, { ...completion(request, said), usage: { prompt_tokens, completion_tokens } })
  })
  const env = { ...upstream.env, NODE_V8_COVERAGE: '' }
  const project = createProject(
    {
      'shop.test.js': readFileSync(join(repository, 'test/viewer/fixtures/shop.js')),
      'frame.png': Buffer.from(FRAME, 'base64'),
    },
    env,
  )
  expectExit(await runTests(project, RECORD), 0)
  git(project, 'init')
  git(project, 'add', '.')
  git(project, 'commit', '--message', 'Record')
  project.edit('shop.test.js', 'Be brief.', 'Be thorough.')
  isEdited = true
  expectExit(await runTests(project, RECORD), 1)
  isEdited = false
  return (copy = createProject({}, upstream.env)) => {
    for (const name of readdirSync(copy.dir)) copy.remove(name)
    cpSync(project.dir, copy.dir, { recursive: true })
    return copy
  }
}

/** Starts `llmh view`, and gives its address. */
export async function serve(t, project, args = []) {
  const child = project.start([join(repository, 'dist/cli.js'), 'view', ...args])
  t.after(() => (child.kill(), child.done))
  const printed = new Promise((resolve) =>
    child.stdout.on('data', () => child.seen.stdout.includes('Ctrl-C') && resolve()),
  )
  await Promise.race([printed, child.done.then(({ output }) => Promise.reject(new Error(output)))])
  return { url: /http\S+/.exec(child.seen.stdout)[0], child }
}
