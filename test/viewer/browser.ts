import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find(existsSync)

export const NO_BROWSER = executablePath === undefined && 'there is no chromium on PATH'

export const LAUNCH_OPTIONS = {
  executablePath,
  args: [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    // Each process that a navigation starts costs about a second.
    '--disable-site-isolation-trials',
    '--renderer-process-limit=1',
    // Whatever a page asks for, it reaches nothing but loopback.
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ],
}

export async function launch() {
  const { chromium } = await import('playwright-core')
  return chromium.launch(LAUNCH_OPTIONS)
}

/**
 * A page whose `open(url, height)` loads a document anew. By the end of `t` it must have had no error, and asked
 * for nothing but the documents that were opened, their own servers and blobs.
 */
export async function watchedPage(t, browser) {
  const page = await browser.newPage()
  const faults = []
  const own = ['blob:']
  page.on(
    'request',
    (request) => own.some((start) => request.url().startsWith(start)) || faults.push(request.url()),
  )
  page.on('pageerror', (error) => faults.push(error.message))
  page.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  )
  t.after(() => assert.deepEqual(faults, []))
  async function open(url, height = 1000) {
    own.push(url.startsWith('file:') ? url.replace(/#.*/, '') : `${new URL(url).origin}/`)
    await page.setViewportSize({ width: 1280, height })
    await page.goto(url)
  }
  return Object.assign(page, { open })
}

/** Waits until what `read` gives is as expected. */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + 20_000; ; await setTimeout(25)) {
    const actual = await read()
    try {
      return expected instanceof RegExp ? assert.match(actual, expected) : assert.deepEqual(actual, expected)
    } catch (error) {
      if (Date.now() > deadline) throw error
    }
  }
}

export const shows = (locator, expected) =>
  eventually(() => (expected instanceof RegExp ? locator.innerText() : locator.allInnerTexts()), expected)

/** Nothing has to be scrolled sideways. */
export async function assertFits(page) {
  const wide = await page.evaluate(
    `[...document.querySelectorAll('html, .pane, dialog')].filter((each) => each.scrollWidth > each.clientWidth).length`,
  )
  assert.equal(wide, 0)
}
