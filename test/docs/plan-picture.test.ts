import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { PICTURE, planPicture } from '../../scripts/plan-picture.ts'
import { databaseKinds } from '../harness/index.ts'

describe.each(databaseKinds.filter((kind) => kind === 'postgres'))('the picture of a plan on %s', () => {
  it('shows what the command prints today', async () => {
    expect(readFileSync(PICTURE, 'utf8'), 'Run "npm run picture".').toBe(await planPicture())
  })
})
