// Recordings and labelled sets that belong to others. They are read in place and never copied here.
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { repository } from './project.ts'

export const referenceData = resolve(repository, process.env.REFERENCE_DATA ?? '../shared/data')

/** Options for a test that reads the reference data. */
export const needsReferenceData = {
  skip: existsSync(referenceData) ? false : 'the reference data is absent: set REFERENCE_DATA to its folder',
}
