import type { Settings } from '../../config/settings.ts'
import type { Changes } from './model.ts'

/** How behaviour differs between a git ref and the working tree, pending files included. */
export declare function findChanges(settings: Settings, ref?: string): Promise<Changes>
