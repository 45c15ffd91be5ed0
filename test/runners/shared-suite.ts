// What holds under every runner alike.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { fixturesOf } from '../support/fixtures.ts'
import { expectExit } from '../support/project.ts'
import { createRunnerSuite } from '../support/runners.ts'
import { CLIENT } from '../support/suite.ts'
import { RECORD } from '../support/upstream.ts'

const fixture = fixturesOf(import.meta)

const NAMED = fixture('named.js')

const BODY = fixture('cases.js') + NAMED

const LATE = fixture('late.js')

const CONFIG = `import { defineConfig, Scrubbers } from 'llmh'
export default defineConfig({ scrub: [Scrubbers.email(), /TOKEN-\\d+/], testName: (title) => title.replace(/port \\d+/, 'a port') })`

const members = Array.from({ length: 12 }, (_, n) => `crowd--member-${n}`)

export function describeRunner(runner) {
  describe(runner, () => {
    test('a suite through its life', async (t) => {
      const suite = await createRunnerSuite(
        t,
        runner,
        { 'a.test.js': BODY },
        { files: { 'llmh.config.js': CONFIG }, client: CLIENT },
      )
      const { project, upstream } = suite
      const prompts = (name) => suite.prompts(`a.test.js.d/${name}.yaml`)
      const names = (folder) => project.list(`${folder}/a.test.js.d`).map((path) => path.split('/').at(-1))
      await suite.record()

      await t.test('tests, hooks and the top level get the same files', () => {
        const own = [
          '_top-level',
          'refunds--_hooks',
          'refunds--asks-for-the-order',
          'twin',
          'twin~2',
          'evaluates',
        ]
        const more = [
          'streams-under-fake-timers',
          'scrubs-and-tolerates',
          'leaves-a-call-running',
          'swallows',
          'traced',
          'takes-a-port-to-listen',
        ]
        assert.deepEqual(
          names('cassettes').filter((name) => !name.startsWith('it-s-special-home_')),
          [...own, ...more, 'fails-later', ...members].map((name) => `${name}.yaml`).sort(),
        )
        assert.deepEqual(prompts('_top-level').sort(), ['loading', 'top hook'])
        assert.deepEqual(prompts('refunds--_hooks'), ['suite before', 'suite after'])
        assert.deepEqual(prompts('refunds--asks-for-the-order'), ['each before', 'order', 'each after'])
        assert.deepEqual(prompts('twin~2'), ['second twin'])
        assert.deepEqual(prompts('leaves-a-call-running'), ['unawaited'])
        assert.match(
          project.read('golden/a.test.js.d/refunds--asks-for-the-order.json'),
          /Re: each before[^]*Re: order/,
        )
      })

      await t.test('concurrent tests keep their own calls and snapshots', () => {
        // Jest runs no `beforeEach` for a concurrent test.
        for (const [n, name] of members.entries()) {
          assert.deepEqual(prompts(name), [...(runner.startsWith('jest') ? [] : ['warm']), `member ${n}`])
          assert.equal(JSON.parse(project.read(`golden/a.test.js.d/${name}.json`)).value, `Re: member ${n}`)
          assert.deepEqual(JSON.parse(project.read(`golden/a.test.js.d/${name}.2.json`)).value, { n })
        }
      })

      await t.test('the config applies, and fake timers do not date a recording', () => {
        assert.doesNotMatch(project.read('cassettes/a.test.js.d/scrubs-and-tolerates.yaml'), /ann@/)
        assert.doesNotMatch(project.read('golden/token.json'), /TOKEN-42/)
        assert.doesNotMatch(
          project.read('cassettes/a.test.js.d/streams-under-fake-timers.yaml'),
          /recordedAt: "?1970/,
        )
      })

      project.edit('a.test.js', "ask('swallowed')", "ask('changed')")
      project.edit('a.test.js', "ask('special')", "ask('more special')")
      project.edit('a.test.js', "ask('suite after')", "ask('suite later').catch(() => {})")
      project.edit('a.test.js', "'TOKEN-42'", "'another value'")
      const [head] = project.read('a.test.js').split('const early')
      project.write('b.test.js', head + LATE)
      const { connections } = upstream
      const { tests, said } = await suite.run(1)
      suite.usePlainClient()

      await t.test('replay needs no key and no connection, and only what changed fails', () => {
        assert.equal(upstream.connections, connections)
        assert.deepEqual(
          Object.keys(tests).filter(
            (title) => tests[title].status === 'failed' && !/^refunds$|b\.test\.js$/.test(title),
          ),
          ['scrubs and tolerates', "it's (special) $HOME", 'swallows'],
        )
      })

      await t.test('a miss fails even when swallowed, in a hook, or after its test', () => {
        assert.match(tests.swallows.errors, /The request has changed[^]*\[-swallowed-\]\{\+changed\+\}/)
        assert.match(said, /refunds--_hooks\.yaml[^]*\{\+later\+\}/)
        assert.match(said, /After "starts" had ended: There is no cassette/)
        assert.equal(tests["it's (special) $HOME"].errors.match(/The request has changed/g).length, 1)
      })

      await t.test('a changed golden waits for review', () => {
        assert.match(tests['scrubs and tolerates'].errors, /does not match its golden golden\/token\.json/)
        assert.match(project.read('golden/token.json.new'), /another value/)
      })

      await t.test('the suggested command records that one test', async () => {
        const [command] = /LLMH_MODE=hybrid .*/.exec(tests["it's (special) $HOME"].errors)
        project.edit('a.test.js', 'suite later', 'suite after')
        const [before, top] = [
          upstream.requests.length,
          project.read('cassettes/a.test.js.d/_top-level.yaml'),
        ]
        expectExit(await suite.shell(command, { ...RECORD, LLMH_MODE: undefined }), 0)
        assert.deepEqual(
          upstream.requests.slice(before).map(({ json }) => json.messages[0].content),
          ['more special'],
        )
        assert.equal(project.read('cassettes/a.test.js.d/_top-level.yaml'), top)
      })

      await t.test('a failing test keeps its cassette, and its new recording waits', async () => {
        const before = project.read('cassettes/a.test.js.d/fails-later.yaml')
        project.edit('a.test.js', "ask('good')", "ask('better')")
        project.edit('a.test.js', "ask('one')", "ask('three')")
        const run = await suite.run(1, { ...RECORD, BREAK: '1' }, [
          ...suite.filter('fails later|early'),
          'a.test.js',
        ])
        assert.match(run.tests['fails later'].errors, /own assertion/)
        assert.match(run.said, /Left pending, because the test failed/)
        assert.equal(project.read('cassettes/a.test.js.d/fails-later.yaml'), before)
        assert.deepEqual(suite.prompts('a.test.js.d/fails-later.yaml.new'), ['better'])
      })

      await t.test('that filtered recording kept what other tests put in a named cassette', async () => {
        assert.deepEqual(suite.prompts('both.yaml'), ['one', 'two', 'three'])
        project.remove('b.test.js')
        project.write('a.test.js', head + NAMED.replace("ask('one')", "ask('three')"))
        await suite.record()
        assert.deepEqual(suite.prompts('both.yaml'), ['three', 'two'])
      })
    })
  })
}
