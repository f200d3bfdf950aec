import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { databaseKinds, type OrmName, orms, root } from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import { isSample } from '../harness/selection.ts'
import { type Project, tool } from '../packaging/project.ts'
import { blocksOf, missingFrom, readPage, sectionOf } from './blocks.ts'
import { follow } from './follow.ts'
import { leave } from './leave.ts'
import { APPS, installKeywright, Shop } from './shop/shop.ts'
import { LINKS } from './shop/tables.ts'

interface Guide {
  /** The one ORM that follows the guide under `KEYWRIGHT_TEST_SAMPLE`. */
  readonly sample: OrmName
  /** A condition that holds once the guide's job is done. */
  readonly done: string
}

const GUIDES: Record<string, Guide> = {
  'int-key-running-out.md': {
    sample: 'drizzle',
    done: `(select count(*) = 3 from information_schema.columns where data_type = 'bigint'
      and (table_name, column_name) in (('orders', 'id'), ('order_items', 'order_id'), ('events', 'id')))`,
  },
  'stop-lost-updates.md': { sample: 'typeorm', done: `exists (select from products where version > 10)` },
  'move-from-cuid.md': {
    sample: 'prisma',
    done: `(select count(*) = 2 from posts where id::text ~ '^.{14}7')`,
  },
  'multi-tenant.md': {
    sample: 'prisma',
    done: `(select count(*) = 2 from invoice_lines where tenant_id = 1)`,
  },
  'import-ids.md': { sample: 'typeorm', done: `(select count(*) = 3 from products)` },
  'hide-ids.md': { sample: 'drizzle', done: `(select count(distinct uid) = 2 from users)` },
  'work-offline.md': {
    sample: 'drizzle',
    done: `exists (select from contacts where owner = 'grace' and name = 'Ada Lovelace')`,
  },
}

const guideBlocks = (guide: string) => blocksOf(readPage(`docs/guides/${guide}`))

const readme = readPage('README.md')
const [setUp, ...story] = blocksOf(sectionOf(readme, 'Try it in your app'))

describe('the pages', () => {
  it('have no guide that is not followed here', () => {
    expect(readdirSync(join(root, 'docs/guides')).sort()).toEqual(Object.keys(GUIDES).sort())
  })

  it('name the migrators that are run here', () => {
    for (const { migrate } of Object.values(APPS)) expect(readme).toContain(`\`${migrate}\``)
  })

  it('fail where an excerpt is not in the output, or not in its order', () => {
    const printed = 'one (1)\n  two   words\nthree\n'
    expect(missingFrom(printed, 'one (…)\n…words\n')).toEqual([])
    expect(missingFrom(printed, 'two\nthree\none (1)\n')).toEqual(['two', 'one (1)'])
  })
})

// The pages are written for PostgreSQL.
const pageOrms = databaseKinds.includes('postgres') ? orms : []

let installing: Promise<Project> | undefined
afterAll(async () => (await installing)?.remove())

describe.each(pageOrms)('a shop with %s', needs('registry', 'sh'), (orm) => {
  /** The shop after the README's first commands, where every guide starts. */
  let wired: Shop

  beforeAll(async () => {
    installing ??= installKeywright()
    wired = await Shop.create(orm, await installing)
    await follow(wired, [setUp!])
  })

  afterAll(() => wired?.remove())

  /** Gives a copy of the shop to `work`, which must keep every link and leave code that compiles. */
  async function inShop(work: (shop: Shop) => Promise<void>, done: string) {
    const shop = await wired.copy()
    onTestFinished(() => shop.remove())
    const links = await shop.database.query(LINKS)
    await work(shop)
    await shop.project.run([tool('tsc')])
    expect([links.length, await shop.database.query(LINKS)]).toEqual([3004, links])
    expect(await shop.database.query(`select ${done} as done`)).toEqual([{ done: true }])
  }

  it("follows the README's story, and then leaves Keywright", async () => {
    const storyAndBack = async (shop: Shop) => {
      await follow(shop, story)
      await leave(shop)
    }
    await inShop(storyAndBack, `exists (select from users where name = 'Ada Lovelace' and version = 2)`)
  })

  const guides = Object.entries(GUIDES).filter(([, { sample }]) => !isSample || sample === orm)

  it.each(guides)('follows %s', async (guide, { done }) => {
    await inShop((shop) => follow(shop, guideBlocks(guide)), done)
  })
})
