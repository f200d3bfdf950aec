import { isDeepStrictEqual } from 'node:util'
import type { RawConnection } from '../../../harness/databases/database.ts'
import { type AppShape, BOSSES } from './families.ts'

/** A parent with all that hangs on it, as the acknowledged writes have left it. */
export interface Family {
  n: number
  boss: string | null
  /** By tag: each child's `n`. */
  children: Record<string, number>
  lines: number[]
}

export function seeded(number: number): Family {
  const children = Object.fromEntries([1, 2, 3].map((k) => [`p${number}.${k}`, 0]))
  return { n: 0, boss: `p${1 + ((number - 1) % BOSSES)}`, children, lines: number % 10 === 0 ? [1] : [] }
}

/** What the writers were told. It knows rows by their tags only. */
export class Ledger {
  readonly parents: number
  /** The families that a writer has touched. A deleted one is null. */
  readonly families: Map<string, Family | null> = new Map()

  constructor(parents: number) {
    this.parents = parents
  }

  /** Every difference between the ledger and the database, as one application sees it. */
  async audit(database: Pick<RawConnection, 'query'>, shape: AppShape): Promise<string[]> {
    const on = shape.key.map((name, at) => `p.${name} = t.${shape.reference[at]}`).join(' and ')
    const bossKey = [...shape.key.slice(0, -1), shape.boss]
    const boss = shape.key.map((name, at) => `b.${name} = p.${bossKey[at]}`).join(' and ')
    const rows = await database.query(
      `select p.tag, json_build_object('n', p.n, 'boss', (select b.tag from parents b where ${boss}),
        'children', coalesce((select json_object_agg(t.tag, t.n) from children t where ${on}), '{}'),
        'lines', array(select t.line from lines t where ${on} order by 1))::text as family
      from parents p where p.tag = any (?)`,
      [[...this.families.keys()]],
    )
    const found = new Map(rows.map((row) => [row.tag, JSON.parse(String(row.family))]))
    const problems = [...this.families].flatMap(([tag, family]) =>
      isDeepStrictEqual(found.get(tag) ?? null, family)
        ? []
        : `${tag} is ${JSON.stringify(found.get(tag))} and not ${JSON.stringify(family)}`,
    )
    const links = {
      parents: `parents p left join parents b on ${boss} and b.tag = p.boss_tag`,
      children: `children t left join parents p on ${on} and p.tag = t.family`,
      lines: `lines t left join parents p on ${on} and p.tag = t.family`,
    }
    for (const [table, expected] of Object.entries(this.#counts())) {
      const [row] = await database.query(
        `select count(*) as total, count(${table === 'parents' ? 'b' : 'p'}.tag) as linked from ${links[table as keyof typeof links]}`,
      )
      if (row?.total !== expected || row.linked !== expected)
        problems.push(
          `${table} has ${row?.total} rows, ${row?.linked} of them linked rightly, and not ${expected}`,
        )
    }
    return problems
  }

  #counts(): Record<string, number> {
    const counts = { parents: this.parents, children: 3 * this.parents, lines: Math.floor(this.parents / 10) }
    const add = (family: Family | null, sign: number): void => {
      if (!family) return
      counts.parents += sign
      counts.children += sign * Object.keys(family.children).length
      counts.lines += sign * family.lines.length
    }
    for (const [tag, family] of this.families) {
      add(family, 1)
      if (tag.startsWith('p')) add(seeded(Number(tag.slice(1))), -1)
    }
    return counts
  }
}
