import type { JSX } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { NAMES, type Resource, type View } from '../model.ts'
import { Header } from './header.tsx'
import { Boundary } from './parts/boundary.tsx'
import { Loading, Notice } from './parts/notice.tsx'
import { useRoute } from './route.ts'
import { load, Reading, useFreshFiles } from './source.ts'
import { tabsOf } from './tabs.tsx'
import { ReviewProvider } from './tests/review.tsx'

export function App(): JSX.Element {
  const { tab, theme = '' } = useRoute()
  const [loaded, setLoaded] = useState<Resource<View>>()
  const reload = async (): Promise<void> => setLoaded(await load<View>(NAMES.view))
  useLayoutEffect(() => void reload(), [])
  useFreshFiles(loaded && 'value' in loaded ? loaded.value.stamp : undefined, reload)
  useLayoutEffect(() => void (document.documentElement.dataset.theme = theme), [theme])
  if (loaded === undefined) return <Loading />
  if ('error' in loaded)
    return (
      <>
        <Header title="" tabs={[]} reload={reload} />
        <Notice tone="bad" text={loaded.error} />
      </>
    )

  const view = loaded.value
  const tabs = tabsOf(view)
  const current = tabs.find(({ id }) => id === tab) ?? tabs.find(({ isEmpty }) => !isEmpty) ?? tabs.at(-1)
  document.title = view.title
  return (
    <Reading.Provider value={view}>
      <ReviewProvider reload={reload} undo={view.undo}>
        <Header title={view.title} tabs={tabs} current={current} reload={reload} />
        {view.problems?.map((problem) => (
          <Notice tone="warn" text={problem} />
        ))}
        <main key={current?.id}>
          <Boundary>{current?.render()}</Boundary>
        </main>
      </ReviewProvider>
    </Reading.Provider>
  )
}
