import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { useKeys } from './keys.ts'
import { Dialog } from './parts/dialog.tsx'
import { Icon } from './parts/icon.tsx'
import { go, hrefTo, NO_TEST, route } from './route.ts'
import { isFile } from './source.ts'
import type { Tab } from './tabs.tsx'
import { UndoButton } from './tests/review.tsx'

const KEYS = [
  ['j k', 'Next and previous test or cause'],
  ['↑ ↓', 'Scroll the test'],
  ['/', 'Search, with quotes for a phrase. Enter opens the first hit'],
  ['a', 'Accept the pending test, or the whole cause'],
  ['r', 'Reject it'],
  ['u', 'Undo the last accept or reject'],
  ['d', 'Show only the calls that differ'],
  ['Esc', 'Back to the summary'],
  ['?', 'This list'],
]

function switchTheme(): void {
  const { theme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light' } = route()
  go({ theme: theme === 'dark' ? 'light' : 'dark' }, 'replace')
}

interface Props {
  title: string
  tabs: Tab[]
  current?: Tab
  reload: () => Promise<void>
}

export function Header({ title, tabs, current, reload }: Props): JSX.Element {
  const [isHelping, setHelping] = useState(false)
  useKeys({ '?': () => setHelping(true) })
  return (
    <header class="top">
      <span class="brand">llmh</span>
      <nav class="tabs" aria-label="Reports">
        {tabs.map((tab) => (
          <a href={hrefTo({ ...NO_TEST, q: '', tab: tab.id })} aria-current={tab === current && 'page'}>
            {tab.label}
          </a>
        ))}
      </nav>
      <span class="project clip">{title}</span>
      <UndoButton />
      {!isFile && (
        <button
          class="plain"
          aria-label="Read the files again"
          title="Read the files again"
          onClick={() => void reload()}
        >
          <Icon name="reload" />
        </button>
      )}
      <button class="plain" aria-label="Light or dark" title="Light or dark" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
      <button class="plain wide-only" aria-label="Keys" title="Keys" onClick={() => setHelping(true)}>
        <Icon name="keys" />
      </button>
      {isHelping && (
        <Dialog title="Keys" onClose={() => setHelping(false)}>
          <dl class="keys">
            {KEYS.map(([keys = '', action]) => (
              <>
                <dt>
                  {keys.split(' ').map((key) => (
                    <kbd>{key}</kbd>
                  ))}
                </dt>
                <dd>{action}</dd>
              </>
            ))}
          </dl>
        </Dialog>
      )}
    </header>
  )
}
