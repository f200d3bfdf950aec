import fc from 'fast-check'
import type { KeyColumns } from './oracle.ts'
import { type Loose, plant, quote } from './planted.ts'

const action = fc.constantFrom('cascade', 'set null', 'restrict', 'no action')
const pick = fc.nat(1000)

export const schemas = fc.record({
  all: fc.boolean(),
  tables: fc.array(
    fc.record({
      name: fc.constantFrom('items', 'Order', 'two words', 'quo"te`d', "it's", 'select', 'größe'),
      key: fc.constantFrom('serial', 'bigint', 'text', 'uuid'),
      rows: fc.integer({ min: 0, max: 9 }),
      /** To any table, itself and later ones included, which makes cycles. */
      references: fc.array(
        fc.record({ to: pick, action, loose: fc.constantFrom(false, false, true), indexed: fc.boolean() }),
        { maxLength: 2 },
      ),
      /** A table that shares the key, with a child of its own. */
      shared: fc.boolean(),
      /** A table keyed by this key and another, with a child that refers to both. */
      pair: fc.option(pick, { freq: 2 }),
    }),
    { minLength: 2, maxLength: 3 },
  ),
  picks: fc.array(pick, { minLength: 60, maxLength: 60 }),
})

type Shape = typeof schemas extends fc.Arbitrary<infer T> ? T : never

/** The SQL of a schema with rows, and what the oracle needs to know of it. */
export function build({ all, tables, picks }: Shape, dialect: string) {
  const [creates, inserts, links, constraints]: [string[], string[], string[], string[]] = [[], [], [], []]
  const keys: KeyColumns = {}
  const undeclared: Loose[] = []
  let drawn = 0
  const draw = () => picks[drawn++ % picks.length]!
  const roots = tables.map(({ name, key, rows }, at) => ({
    name: `${name}${at}`,
    type: {
      serial: 'integer',
      bigint: 'bigint',
      text: 'varchar(40)',
      uuid: dialect === 'postgres' ? 'uuid' : 'char(36)',
    }[key],
    ids: Array.from({ length: rows }, (_, row) => {
      const number = ((row * 7) % 10) * 3 + 1
      if (key === 'serial') return `${number}`
      if (key === 'bigint') return `${BigInt(number - 10) * 300_000_000_000_000_001n}`
      return key === 'text'
        ? `'key${number}'`
        : `'${number.toString(16).padStart(8, '0')}-0000-4000-8000-000000000000'`
    }),
  }))
  const create = (name: string, lines: string[], foreign: string[], rows: string[]) => {
    const inline = dialect === 'sqlite' ? foreign : []
    creates.push(`create table ${quote(name)} (${[...lines, ...inline].join(', ')})`)
    if (dialect !== 'sqlite')
      constraints.push(...foreign.map((clause) => `alter table ${quote(name)} add ${clause}`))
    if (rows.length > 0)
      inserts.push(`insert into ${quote(name)} values ${rows.map((row) => `(${row})`).join(', ')}`)
  }
  let named = 0
  const foreignKey = (columns: string, parent: string, target: string, onDelete = 'cascade') =>
    `constraint fk_${named++} foreign key (${columns}) references ${quote(parent)} (${target}) on delete ${onDelete}`

  for (const [at, { key, references, shared, pair }] of tables.entries()) {
    const { name, type, ids } = roots[at]!
    const refs = references.map((each, n) => ({
      ...each,
      column: `ref${n}`,
      parent: roots[each.to % roots.length]!,
    }))
    keys[name] = { id: name, ...Object.fromEntries(refs.map(({ column, parent }) => [column, parent.name])) }
    create(
      name,
      [
        'tag integer not null',
        key === 'serial' ? 'id SERIAL' : `id ${type} not null primary key`,
        ...refs.map(({ column, parent }) => `${column} ${parent.type}`),
      ],
      refs.flatMap((ref) => (ref.loose ? [] : foreignKey(ref.column, ref.parent.name, 'id', ref.action))),
      ids.map((id, row) => [row, id, ...refs.map(() => 'null')].join(', ')),
    )
    for (const { column, parent, loose, indexed } of refs) {
      const place = `${name}.${column}`
      if (loose) undeclared.push({ name: place, parent: parent.name, also: `${place}=${parent.name}` })
      if (indexed) creates.push(`create index ix_${named++} on ${quote(name)} (${column}, tag desc)`)
      const values = ids.map(
        (_, row) => `when ${row} then ${parent.ids[draw() % (parent.ids.length + 1)] ?? 'null'}`,
      )
      if (values.length > 0)
        links.push(`update ${quote(name)} set ${column} = case tag ${values.join(' ')} else ${column} end`)
    }
    if (shared) {
      const some = ids.filter(() => draw() % 3 > 0)
      keys[`detail${at}`] = { id: name }
      keys[`note${at}`] = { detail: name }
      create(
        `detail${at}`,
        [`id ${type} not null primary key`, 'tag integer'],
        [foreignKey('id', name, 'id')],
        some.map((id, row) => `${id}, ${row}`),
      )
      create(
        `note${at}`,
        ['tag integer', `detail ${type} not null`],
        [foreignKey('detail', `detail${at}`, 'id')],
        [...some, ...some].map((id, row) => `${row}, ${id}`),
      )
    }
    if (pair !== null) {
      const other = roots[pair % roots.length]!
      const rows = ids.flatMap((id) =>
        other.ids.filter(() => draw() % 3 === 0).map((second) => `${id}, ${second}`),
      )
      const columns = [`a ${type} not null`, `b ${other.type} not null`]
      keys[`pair${at}`] = keys[`line${at}`] = { a: name, b: other.name }
      create(
        `pair${at}`,
        [...columns, 'primary key (a, b)'],
        [foreignKey('a', name, 'id'), foreignKey('b', other.name, 'id', 'restrict')],
        rows,
      )
      create(
        `line${at}`,
        [...columns, 'n integer not null', 'primary key (n, a, b)'],
        [foreignKey('a, b', `pair${at}`, 'a, b')],
        rows.map((row, n) => `${row}, ${n % 2}`),
      )
    }
  }
  const load =
    dialect === 'sqlite'
      ? ['pragma foreign_keys = off', ...inserts, ...links, 'pragma foreign_keys = on']
      : [...inserts, ...links]
  const chosen = all ? roots : roots.slice(0, 1)
  const planted = plant(roots, chosen, dialect, draw)
  const changes = ({ parent }: Loose) => chosen.some(({ name }) => name === parent)
  const hasKeys = ({ parent }: Loose) => roots.some(({ name, ids }) => name === parent && ids.length > 0)
  return {
    statements: [...creates, ...load, ...constraints, ...planted.statements],
    plantedRows: planted.insert,
    keys: { ...keys, planted: planted.keys },
    chosen: chosen.map(({ name }) => name),
    /** The references without a constraint that lead to a chosen table. */
    loose: [...undeclared, ...planted.loose].filter(changes),
    /** The planted columns that hold keys of a chosen table. */
    atRisk: planted.loose.filter((each) => changes(each) && hasKeys(each)).map(({ name }) => name),
  }
}
