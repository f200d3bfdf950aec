// Plain SQL has no `if` here, so a generated migration prepares each statement from a text that is `do 0` where the
// change has run. MariaDB can prepare them all. MySQL cannot prepare a statement on triggers, so there those run in
// any case, and must then have no effect: a fence lets everything through, and no other trigger is dropped or replaced.
import type { Catalog } from '../../catalog/catalog.js'
import { missingFrom } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import type { JournalledMigration } from '../generated.js'
import { literal, standard } from './syntax.js'
import { FENCE_PREFIX, OPEN_FENCE_MODE } from './triggers.js'

/** True unless this database has had the change. */
export const DUE = '@keywright_due'

const DROPS_TRIGGER = /^drop trigger if exists (.*)/s
const CREATES_TRIGGER = /^create (definer = .*? )?trigger /s

/** How one migration passes over its change. */
export interface Skipping {
  /** The statements in place of one step's. */
  ifDue(statements: readonly string[]): string[]
  /** A condition under which it cannot, as a trigger is not as the change leaves it. */
  readonly isUnable: string | undefined
  /** The statements that follow those that set the session up. */
  readonly session: readonly string[]
}

/** Runs `statement` only if `condition` holds. Until then it need not even be valid. */
export function when(condition: string, statement: string): string[] {
  return [
    `set @keywright_sql = if(${condition}, ${quoted(statement)}, 'do 0')`,
    'prepare keywright_sql from @keywright_sql',
    'execute keywright_sql',
  ]
}

export function skippingOf({ catalog, steps, tables }: JournalledMigration): Skipping {
  if (catalog.product === 'MariaDB')
    return { ifDue: (statements) => statements.flatMap(prepared), isUnable: undefined, session: [] }
  if (restoresTrigger(steps) || !hasIfNotExists(catalog))
    return { ifDue: (statements) => [...statements], isUnable: 'true', session: [] }
  const differences = tables.flatMap(({ before, after }) => {
    const schema = before.schema === undefined ? 'database()' : literal(before.schema)
    const exists = ({ name }: { readonly name: string }): string =>
      `exists (select 1 from information_schema.triggers where trigger_schema = ${schema} and trigger_name = ${literal(name)})`
    return [
      ...missingFrom(before.triggers, after.triggers).map(exists),
      ...missingFrom(after.triggers, before.triggers).map((trigger) => `not ${exists(trigger)}`),
    ]
  })
  return {
    ifDue: (statements) =>
      statements.flatMap((statement) => onTrigger(statement, statements) ?? prepared(statement)),
    isUnable: differences.join(' or ') || undefined,
    session: [`set session sql_mode = concat(@@session.sql_mode, if(${DUE}, '', ',${OPEN_FENCE_MODE}'))`],
  }
}

function prepared(statement: string): string[] {
  // These cannot be prepared in their turn, and do nothing by themselves.
  if (/^(start transaction|commit|execute \w+|deallocate prepare \w+)$/.test(statement)) return [statement]
  const source = /^prepare \w+ from (@\w+)$/.exec(statement)?.[1]
  return source ? [`set ${source} = if(${DUE}, ${source}, 'do 0')`, statement] : when(DUE, statement)
}

/** MySQL: what stands in for a statement on a trigger. `step` has all the statements of its step. */
function onTrigger(statement: string, step: readonly string[]): string[] | undefined {
  const dropped = DROPS_TRIGGER.exec(statement)?.[1]
  if (dropped === undefined && !CREATES_TRIGGER.test(statement)) return undefined
  if (isFence(statement)) return [statement]
  if (dropped === undefined) return [statement.replace(CREATES_TRIGGER, '$&/*!80029 if not exists */ ')]
  // Such a drop only makes the step repeatable.
  return step.some((other) => creates(other, dropped)) ? [] : [statement]
}

/** Whether a trigger is dropped in one step and created in a later one. It would be missing in between. */
function restoresTrigger(steps: readonly Step[]): boolean {
  const gone = new Set<string>()
  for (const { sql } of steps) {
    const own = sql.filter((statement) => !isFence(statement))
    const created = own.filter((statement) => CREATES_TRIGGER.test(statement))
    if (created.some((statement) => [...gone].some((name) => creates(statement, name)))) return true
    for (const statement of own) {
      const name = DROPS_TRIGGER.exec(statement)?.[1]
      if (name !== undefined && !created.some((other) => creates(other, name))) gone.add(name)
    }
  }
  return false
}

function creates(statement: string, trigger: string): boolean {
  return CREATES_TRIGGER.test(statement) && statement.replace(CREATES_TRIGGER, '').startsWith(`${trigger} `)
}

function isFence(statement: string): boolean {
  const rest = DROPS_TRIGGER.exec(statement)?.[1] ?? statement.replace(CREATES_TRIGGER, '')
  return new RegExp(`^(\`([^\`]|\`\`)*\`\\.)?\`${FENCE_PREFIX}`).test(rest)
}

/** The catalog has no patch number, and the releases of 8.0 before 8.0.29 are long out of support. */
function hasIfNotExists({ version: [major] }: Catalog): boolean {
  return major >= 8
}

/** A statement as a string that people can still read. Only a backslash depends on the SQL mode. */
function quoted(statement: string): string {
  return statement.includes('\\') ? literal(statement) : standard.literal(statement)
}
