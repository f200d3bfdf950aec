import type { Change } from '@keywright/migrate/internal'
import { usageError } from '../terminal/usage-error.js'
import type { TargetStrategy } from './strategy.js'

/** The options of all changes, as commander names them. */
export interface ChangeOptions {
  readonly to?: string
  readonly type?: string
  readonly column?: string
  readonly columns?: string[]
  readonly fill?: string[]
  readonly trigger?: boolean
  readonly takeOver?: boolean
  readonly also?: string[]
  readonly leave?: string[]
  readonly all?: boolean
  readonly timeColumn?: string
  readonly external?: string
  readonly name?: string
  readonly id?: string
  readonly versionColumn?: string
  readonly orderBy?: string[]
}

export interface Flag {
  readonly flags: string
  readonly help: string
  readonly required?: boolean
  /** A `list` is split at commas. Both may be given several times. */
  readonly many?: 'list' | 'repeat'
}

interface ChangeInput extends ChangeOptions {
  readonly tables: readonly string[]
  readonly target: TargetStrategy | undefined
}

export interface ChangeKind {
  readonly name: Change['kind']
  readonly operands: string
  readonly summary: string
  readonly flags: readonly Flag[]
  readonly example: string
  build(input: ChangeInput): Change
}

const TO: readonly Flag[] = [
  { flags: '--to <strategy>', help: 'as in TypeScript: tsid, uuidv7, \'typeid("user")\'', required: true },
  { flags: '--type <sql>', help: "the key's SQL type in place of the usual one, such as binary(16)" },
]
const ALSO: Flag = {
  flags: '--also <table.column>',
  help: 'a reference without a constraint; add =parent if several tables change, and " where other=Value" for some rows only',
  many: 'list',
}
const LEAVE: Flag = {
  flags: '--leave <table.column>',
  help: 'a suspected reference that is none, or may keep the old keys; or map:<name>',
  many: 'list',
}
const TIME: Flag = { flags: '--time-column <column>', help: "take each new key's time from this column" }

const target = ({
  target,
  type,
}: ChangeInput): { to: TargetStrategy['strategy']; type: string | undefined } => ({
  to: (target as TargetStrategy).strategy,
  type,
})

function one({ tables }: ChangeInput): string {
  if (tables.length !== 1) throw usageError('This change takes one table.')
  return tables[0] as string
}

function fillOf(pairs: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, column, value = ''] = /^\s*([^=]+?)\s*=\s*(.*)$/s.exec(pair) ?? []
      if (column === undefined)
        throw usageError(`--fill takes column=value, as in app_id=0, and not "${pair}".`)
      return [column, value]
    }),
  )
}

export const changeKinds: readonly ChangeKind[] = [
  {
    name: 'setup',
    operands: '',
    summary: "create or upgrade Keywright's own tables",
    flags: [],
    example: '',
    build: () => ({ kind: 'setup' }),
  },
  {
    name: 'add-version',
    operands: '<table...>',
    summary: 'add a version column, not null, default 1',
    flags: [
      { flags: '--column <name>', help: 'the name of the column (default: version)' },
      { flags: '--trigger', help: 'make the database raise it for every writer (the default)' },
      { flags: '--no-trigger', help: 'add no trigger' },
      { flags: '--take-over', help: 'let an existing column of that name become the version' },
    ],
    example: 'users orders',
    build: ({ tables, column, trigger = true, takeOver }) => ({
      kind: 'add-version',
      tables,
      column,
      trigger,
      takeOver,
    }),
  },
  {
    name: 'add-key',
    operands: '<table>',
    summary: 'add a filled, unique second key',
    flags: [{ flags: '--column <name>', help: 'the name of the new column', required: true }, ...TO, TIME],
    example: 'users --column public_id --to uuidv7',
    build: (input) => ({
      kind: 'add-key',
      table: one(input),
      column: input.column ?? '',
      timeColumn: input.timeColumn,
      ...target(input),
    }),
  },
  {
    name: 'composite-key',
    operands: '<table>',
    summary: 'change the primary key; referencing tables gain the new columns',
    flags: [
      {
        flags: '--columns <a,b>',
        help: 'the columns of the new key, in order',
        required: true,
        many: 'list',
      },
      { flags: '--fill <column=value>', help: 'the value of a new column in existing rows', many: 'repeat' },
    ],
    example: 'orders --columns app_id,id --fill app_id=0',
    build: (input) => ({
      kind: 'composite-key',
      table: one(input),
      columns: input.columns ?? [],
      fill: fillOf(input.fill),
    }),
  },
  {
    name: 'widen',
    operands: '<table...>',
    summary: 'int to bigint, same values; referencing columns follow',
    flags: [ALSO, LEAVE],
    example: 'events',
    build: ({ tables, also, leave }) => ({ kind: 'widen', tables, also, leave }),
  },
  {
    name: 'adopt',
    operands: '<table...>',
    summary: 'keep existing keys, and hand new ones to a strategy',
    flags: [...TO, ALSO, LEAVE],
    example: 'users --to tsid',
    build: (input) => ({
      kind: 'adopt',
      tables: input.tables,
      also: input.also,
      leave: input.leave,
      ...target(input),
    }),
  },
  {
    name: 'rekey',
    operands: '[table...]',
    summary: 'give rows new keys; referencing columns follow',
    flags: [
      ...TO,
      { flags: '--all', help: 'every table with a single-column key of its own' },
      TIME,
      ALSO,
      LEAVE,
    ],
    example: 'users --to uuidv7 --time-column created_at',
    build(input): Change {
      const { tables, all = false, also, leave, timeColumn } = input
      if (all === tables.length > 0) throw usageError('rekey takes either tables or --all.')
      return { kind: 'rekey', tables: all ? 'all' : tables, also, leave, timeColumn, ...target(input) }
    },
  },
  {
    name: 'key-map',
    operands: '<table>',
    summary: 'move external ids into a key map, and key the table by (id, version)',
    flags: [
      { flags: '--external <column>', help: 'the column of external ids', required: true },
      ...TO,
      { flags: '--name <map>', help: "the name of the key map (default: the table's)" },
      { flags: '--id <column>', help: 'the column for the new key (default: id)' },
      { flags: '--version-column <column>', help: "the column that numbers an id's rows (default: version)" },
      { flags: '--order-by <a,b>', help: "the order of an id's rows", many: 'list' },
      LEAVE,
    ],
    example: 'shipments --external legacy_id --to tsid --order-by received_at',
    build(input): Change {
      const { external = '', name, id, versionColumn: version, orderBy, leave } = input
      return {
        kind: 'key-map',
        table: one(input),
        external,
        name,
        id,
        version,
        orderBy,
        leave,
        ...target(input),
      }
    },
  },
]
