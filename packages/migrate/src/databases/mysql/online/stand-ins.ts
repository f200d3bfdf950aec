// A trigger stays with the old table when that is renamed, and its name is unique in the database. So each copy gets
// stand-ins: the same bodies under work names, behind a switch that the cut-over itself turns on. Once the old table
// is gone, the real triggers take over from them under a lock.
import type { Trigger } from '../../../catalog/model.js'
import { is } from '../../../catalog/sql-text/tokens.js'
import { standard, tokenize } from '../syntax.js'
import { createTriggers } from '../triggers.js'
import { signal } from './capture.js'
import { type FamilyMember, surroundingsOf, type TableFamily } from './family.js'
import { NEXT_SWITCHES, SWITCHES, workName } from './names.js'
import { type ExclusiveWork, hasTrigger } from './step.js'

const SWITCH = {
  off: 0,
  on: 1,
  /** Both kinds of trigger exist, and a run may die there. No write may fire both. */
  handingOver: 2,
} as const

export function createSwitches({ members }: TableFamily): string[] {
  const rows = [0, ...members.map(({ number }) => number)]
  const create = (table: string, position: number): string[] => [
    `create table ${table} (copy int not null primary key, position int not null) engine = InnoDB`,
    `insert into ${table} values ${rows.map((number) => `(${number}, ${position})`).join(', ')}`,
  ]
  return [...create(SWITCHES, SWITCH.off), ...create(NEXT_SWITCHES, SWITCH.on)]
}

function positionOf({ number }: FamilyMember, lock = ''): string {
  return `(select position from ${SWITCHES} where copy = ${number}${lock})`
}

/** For a trigger on a copy: whether the cut-over is done, so that the write is the application's own. */
export const IS_SWAPPED: string = `(select position from ${SWITCHES} where copy = 0 lock in share mode) = ${SWITCH.on}`

/** Where a trigger's head ends. */
function endOfHead(definition: string): number | undefined {
  const tokens = tokenize(definition)
  return tokens.find((token, index) => is(token, 'row') && is(tokens[index - 1], 'each'))?.end
}

/**
 * What a stand-in does during the hand-over: it acts until the real trigger exists. MySQL lists the triggers as of
 * the writer's snapshot, which may lack one that fires already, so there it can only refuse the write.
 */
function whileHandingOver(
  { catalog }: TableFamily,
  { before }: FamilyMember,
  { name }: Trigger,
  body: string,
): string {
  return catalog.product === 'MariaDB'
    ? `if not ${hasTrigger(name, before.name)} then ${body}\n; end if`
    : signal('a change of this table was cut off. Run "keywright finish", and write again.')
}

function standInsOf(family: TableFamily, member: FamilyMember): Trigger[] {
  return member.after.triggers.map((real, at) => {
    const { definition, sqlMode, collation } = real
    const name = workName('stand_in', member.number, at + 1)
    const tokens = tokenize(definition)
    const word = tokens.findIndex((token) => is(token, 'trigger'))
    const own = definition.slice(endOfHead(definition)).trim()
    const [timing, event] = tokens.slice(word + 2).map(({ text }) => text)
    const head = `${definition.slice(0, tokens[word]?.end)} ${name} ${timing} ${event} on ${member.copy} for each row`
    const body = `case ${positionOf(member, ' lock in share mode')}
when ${SWITCH.on} then ${own}
; when ${SWITCH.handingOver} then ${whileHandingOver(family, member, real, own)}; else begin end; end case`
    return { name, sqlMode, collation, definition: `${head}\n${body}` }
  })
}

/** `first` are further triggers for the copy, which fire before the stand-ins. */
export function addStandIns(
  family: TableFamily,
  member: FamilyMember,
  first: readonly Trigger[],
): ExclusiveWork[] {
  const { copy } = member
  const triggers = [...first, ...standInsOf(family, member)]
  const last = triggers.at(-1)
  if (!last) return []
  const sql = [`lock tables ${copy} write`, ...createTriggers({ name: copy }, triggers), 'unlock tables']
  return [{ tables: surroundingsOf(family), needed: `not ${hasTrigger(last.name, copy)}`, sql }]
}

export function restoreTriggers(family: TableFamily, member: FamilyMember): ExclusiveWork[] {
  const { before, after, number } = member
  const standIns = standInsOf(family, member)
  if (standIns.length === 0) return []
  const turn = (position: number): string =>
    `update ${SWITCHES} set position = ${position} where copy = ${number}`
  const lock = `lock tables ${standard.table(before)} write, ${SWITCHES} write`
  const drops = standIns.map(({ name }) => `drop trigger if exists ${name}`)
  // On MariaDB each takes its stand-in's place in the order, as those after it may still have to act.
  const real = after.triggers.map((trigger, at) => {
    if (family.catalog.product !== 'MariaDB') return trigger
    const { definition } = trigger
    const end = endOfHead(definition)
    return {
      ...trigger,
      definition: `${definition.slice(0, end)} precedes ${standIns[at]?.name}${definition.slice(end)}`,
    }
  })
  const takeOver = [turn(SWITCH.handingOver), ...createTriggers(before, real), turn(SWITCH.off)]
  const tables = surroundingsOf(family)
  return [
    { tables, needed: `${positionOf(member)} <> ${SWITCH.off}`, sql: [lock, ...takeOver, 'unlock tables'] },
    {
      tables,
      needed: hasTrigger((standIns.at(-1) as Trigger).name, before.name),
      sql: [lock, ...drops, 'unlock tables'],
    },
  ]
}
