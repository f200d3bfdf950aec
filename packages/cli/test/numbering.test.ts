import { describe, expect, it } from 'vitest'
import { read, testProject } from '../../../test/cli/run.ts'
import { putLast } from '../dist/orms/drizzle/migrations/order.js'
import { nextInNumberOrder, nextInTextOrder } from '../dist/orms/numbering.js'

const STAMPED = /^20\d{12}_ours$/

describe('the name of a new migration', () => {
  it.each([
    [['19_x', '20_y'], /^21_ours$/],
    [['0001-x', '0009-y'], /^0010-ours$/],
    [['8_x', '9_y'], /^9a_ours$/],
    [['9_y', '9a_z'], /^9b_ours$/],
    [['init'], /^inita_ours$/],
    [[], STAMPED],
    [['0_init'], STAMPED],
    [['000000000000_squashed_migrations'], STAMPED],
    [['0_init', '20200101000000_x'], STAMPED],
    [['29990101000000_x'], /^29990101000001_ours$/],
  ])('follows %j as text', (existing, expected) => {
    const name = nextInTextOrder(existing, 'ours')
    expect(name).toMatch(expected)
    expect([...existing, name].sort().at(-1)).toBe(name)
  })

  it.each([
    [['9_x', '10_y', 'seed'], /^11_ours$/],
    [['V9__x', 'V10.2__y', 'R__views'], /^V11__ours$/],
    [['20200101000000_x'], STAMPED],
    [[], STAMPED],
  ])('follows %j by number', (existing, expected) => {
    expect(nextInNumberOrder(existing, 'ours')).toMatch(expected)
  })

  it('follows a later folder of drizzle-kit 1.0', () => {
    const [theirs, ours] = ['29990101000000_x/migration.sql', '20200101000000_ours/migration.sql']
    const folder = testProject({ [theirs]: 'theirs', [ours]: 'ours' })
    putLast(folder, `${folder}/${ours}`, [`${folder}/${theirs}`])
    expect(read(folder, '29990101000001_ours/migration.sql')).toBe('ours')
  })
})
