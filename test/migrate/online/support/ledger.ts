import { isDeepStrictEqual } from 'node:util'
import type { RawConnection } from '../../../harness/databases/database.ts'
import { type AppShape, BOSSES, type Flavour, referenceOf } from './families.ts'

/** A parent with all that hangs on it, as the acknowledged writes have left it. */
export interface Family {
  n: number
  boss: string | null
  /** The tag of the child that the parent refers to. */
  favourite: string | null
  /** By tag: each child's `n`. */
  children: Record<string, number>
  /** By counted table: its rows for this parent. */
  counts: Record<string, number>
}

type Reader = Pick<RawConnection, 'query'>

/** The join of a table `t` with its parent `p`. */
export function linkOf(table: string, shape: AppShape): string {
  const reference = referenceOf(table, shape)
  const key = shape.key.slice(-reference.length)
  return key.map((name, at) => `p.${name} = t.${reference[at]}`).join(' and ')
}

/** The join of a parent `p` with its boss `b`. */
function bossOf({ key, boss }: AppShape): string {
  const reference = [...key.slice(0, -1), boss]
  return key.map((name, at) => `b.${name} = p.${reference[at]}`).join(' and ')
}

const TAGS_A_QUERY = 2000

/** What the writers were told. It knows rows by their tags only. */
export class Ledger {
  readonly flavour: Flavour
  readonly parents: number
  /** The families that a writer has touched. A deleted one is null. */
  readonly families: Map<string, Family | null> = new Map()
  /** How many notes have outlived their parent. */
  orphanedNotes = 0
  insertedChildren = 0

  constructor(flavour: Flavour, parents: number) {
    this.flavour = flavour
    this.parents = parents
  }

  /** A parent on which nothing hangs. */
  bare(boss: string | null, n = 0): Family {
    const counts = Object.fromEntries(this.flavour.countedTables.map((table) => [table, 0]))
    return { n, boss, favourite: null, children: {}, counts }
  }

  /** A family as the script makes it. */
  seeded(number: number): Family {
    const family = this.bare(`p${1 + ((number - 1) % BOSSES)}`)
    for (const child of [1, 2, 3]) family.children[`p${number}.${child}`] = 0
    if (number % 10 !== 0) return family
    for (const table of this.flavour.countedTables) family.counts[table] = 1
    if (this.flavour.hasFavourites) family.favourite = `p${number}.1`
    return family
  }

  /** Every difference between the ledger and the database, as one application sees it. */
  async audit(database: Reader, shape: AppShape): Promise<string[]> {
    const problems: string[] = []
    const tags = [...this.families.keys()]
    for (let from = 0; from < tags.length; from += TAGS_A_QUERY) {
      const some = tags.slice(from, from + TAGS_A_QUERY)
      const found = await this.#read(database, shape, some)
      for (const tag of some) {
        const [is, was] = [found.get(tag) ?? null, this.families.get(tag)]
        if (!isDeepStrictEqual(is, was))
          problems.push(`${tag} is ${JSON.stringify(is)} and not ${JSON.stringify(was)}`)
      }
    }
    problems.push(...(await this.#auditTotals(database, shape)))
    for (const [sql, count] of this.flavour.ownQuestions(this)) {
      const [found] = Object.values((await database.query(sql))[0]!)
      if (found !== count) problems.push(`${sql} gives ${found} and not ${count}`)
    }
    return problems
  }

  /** These families as the database has them. */
  async #read(database: Reader, shape: AppShape, tags: readonly string[]): Promise<Map<string, Family>> {
    const select = (columns: string, join: string) =>
      database.query(
        `select p.tag as parent, ${columns} from parents p ${join} where p.tag in ('${tags.join("', '")}')`,
      )
    const linked = (columns: string, table: string) =>
      select(columns, `join ${table} t on ${linkOf(table, shape)}`)

    const found = new Map<string, Family>()
    for (const { parent, n, boss } of await select(
      'p.n, b.tag as boss',
      `left join parents b on ${bossOf(shape)}`,
    ))
      found.set(parent, this.bare(boss, n))
    for (const { parent, tag, n } of await linked('t.tag, t.n', 'children'))
      found.get(parent)!.children[tag] = n
    for (const table of this.flavour.countedTables)
      for (const { parent } of await linked('t.family', table)) found.get(parent)!.counts[table]!++
    if (this.flavour.hasFavourites)
      for (const { parent, tag } of await select('t.tag', 'join children t on t.id = p.favourite_id'))
        found.get(parent)!.favourite = tag
    return found
  }

  /** Counts all rows and their links, also those that no writer has touched. */
  async #auditTotals(database: Reader, shape: AppShape): Promise<string[]> {
    const problems: string[] = []
    for (const [table, linked] of Object.entries(this.#totals())) {
      const [target, join] =
        table === 'parents'
          ? ['b', `parents p left join parents b on ${bossOf(shape)} and b.tag = p.boss_tag`]
          : ['p', `${table} t left join parents p on ${linkOf(table, shape)} and p.tag = t.family`]
      const [row] = await database.query(
        `select count(*) as total, count(${target}.tag) as linked from ${join}`,
      )
      const total = linked + (table === 'notes' ? this.orphanedNotes : 0)
      if (row?.total !== total || row.linked !== linked)
        problems.push(
          `${table} has ${row?.total} rows, ${row?.linked} of them linked rightly, and not ${total} and ${linked}`,
        )
    }
    return problems
  }

  /** By table: how many of its rows have a parent. */
  #totals(): Record<string, number> {
    const totals: Record<string, number> = { parents: this.parents, children: 3 * this.parents }
    for (const table of this.flavour.countedTables) totals[table] = Math.floor(this.parents / 10)
    const add = (family: Family | null, sign: number): void => {
      if (!family) return
      const rows = { ...family.counts, parents: 1, children: Object.keys(family.children).length }
      for (const [table, count] of Object.entries(rows)) totals[table]! += sign * count
    }
    for (const [tag, family] of this.families) {
      add(family, 1)
      if (tag.startsWith('p')) add(this.seeded(Number(tag.slice(1))), -1)
    }
    return totals
  }
}
