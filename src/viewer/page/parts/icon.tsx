import type { JSX } from 'preact'

const TONED = {
  good: 'M3 8.5l3.2 3.2L13 4.8',
  bad: 'M4 4l8 8M12 4l-8 8',
  warn: 'M8 2.2l6.3 11.3H1.7zM8 6.5v3M8 11.5v.01',
  info: 'M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8zM8 7.5V11M8 5v.01',
  quiet: 'M4 6.2h8M4 9.8h8',
}

const PATHS = {
  ...TONED,
  back: 'M10 3L5 8l5 5',
  search: 'M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5L14 14',
  reload: 'M13.2 9.5A5.4 5.4 0 1112.4 4.8M13 2v3.3H9.7',
  theme: 'M13.5 9.5A5.8 5.8 0 016.5 2.5a5.8 5.8 0 107 7z',
  keys: 'M1.5 4h13v8h-13zM4.5 6.7v.01M8 6.7v.01M11.5 6.7v.01M5.5 9.5h5',
}

/** Words beside an icon always say what it means, so it is hidden from screen readers. */
export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class={name in TONED ? `icon ${name}` : 'icon'} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
