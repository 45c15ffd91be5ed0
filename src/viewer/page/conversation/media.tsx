import type { JSX } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { type Image, NAMES } from '../../model.ts'
import { Badge } from '../parts/badge.tsx'
import { useResource } from '../source.ts'
import type { Block } from './blocks.ts'

function StoredImage({ blob }: { blob: string }): JSX.Element {
  const image = useResource<Image>(NAMES.image(blob))
  const [url, setUrl] = useState<string>()
  useLayoutEffect(() => {
    if (image === undefined || 'error' in image) return undefined
    const bytes = Uint8Array.from(atob(image.value.base64), (character) => character.charCodeAt(0))
    const made = URL.createObjectURL(new Blob([bytes], { type: image.value.type }))
    setUrl(made)
    return () => URL.revokeObjectURL(made)
  }, [image])
  if (image !== undefined && 'error' in image) return <span class="absent">{image.error}</span>
  return <img src={url} alt="An image that was sent to the model" />
}

/** An image that a request only links to is never fetched. */
export function Media({ media = [] }: Pick<Block, 'media'>): JSX.Element | null {
  if (media.length === 0) return null
  return (
    <div class="media">
      {media.map(({ type, blob }) =>
        blob === undefined ? <Badge tone="quiet">{type}, not shown</Badge> : <StoredImage blob={blob} />,
      )}
    </div>
  )
}
