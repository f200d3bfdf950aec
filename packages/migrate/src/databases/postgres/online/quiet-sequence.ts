import { WORK } from '../../online.js'
import type { Facts } from './facts.js'
import { routine } from './routine.js'

/** The bytes of "keyw", as the first half of an advisory lock. */
const LOCK = 1_801_812_343

export interface QuietSequence {
  /** As SQL, in the work schema. */
  readonly name: string
  readonly create: readonly string[]
  /** Its next value, for a trigger. */
  readonly next: string
}

/**
 * A sequence that a trigger can draw from without changing the application's `lastval()`, as `nextval` would.
 * `setval` leaves that alone, but needs a lock around its read and its write. Rolling the block back releases
 * the lock at once and keeps the value, so that no writer waits for another's commit.
 */
export function quietSequence(facts: Facts, what: string, increment: 1 | -1): QuietSequence {
  const name = `${WORK}.${what}`
  const next = `${WORK}.next_of_${what}()`
  const body = `declare
  drawn bigint;
begin
  perform pg_advisory_xact_lock(${LOCK}, '${name}'::regclass::integer);
  select setval('${name}', last_value + ${increment} * is_called::integer) into drawn from ${name};
  raise sqlstate 'KW001';
exception when sqlstate 'KW001' then
  return drawn;
end`
  return {
    name,
    next,
    create: [`create sequence ${name} increment ${increment}`, routine(facts, next, 'bigint', body)],
  }
}
