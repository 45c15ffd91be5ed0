import type { Settings } from '../../config/settings.ts'
import type { Conversation, Exchange, FileVersion } from './model.ts'

/** It throws where a cassette is damaged. */
export declare function readConversation(
  settings: Settings,
  sides: { before?: FileVersion; after?: FileVersion },
): Promise<Conversation>

/** Every call of a cassette as it was stored. A step's is at `number - 1`. */
export declare function readExchanges(settings: Settings, cassette: FileVersion): Exchange[]

/** The image that a message of this cassette names as `blob`. */
export declare function readImage(
  settings: Settings,
  cassette: FileVersion,
  blob: string,
): { type: string; bytes: Uint8Array } | undefined
