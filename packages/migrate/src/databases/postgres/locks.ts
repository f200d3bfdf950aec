// A statement that waits for a lock makes every later query on that table wait behind it. So a locking change takes
// all its locks first, in short attempts, and lets go of them between two attempts. The loop runs in the server,
// since a generated migration has no other place for it.
import { keyMapTable } from '@keywright/sql/internal'
import type { Step } from '../../changes/draft/step.js'
import type { StoredStep } from '../../journal-format.js'
import { DEFAULT_LOCK_TIMEOUT_MS } from '../online.js'
import { dollarQuoted, syntax } from './syntax.js'

const { literal } = syntax

/** A lock timeout and a deadlock. Both leave nothing behind. */
export const CONTENTION: readonly string[] = ['55P03', '40P01']

/** The setting that tells `takeLocks` how many milliseconds one attempt may take. */
export const ATTEMPT_MS: string = 'keywright.lock_timeout'

/** How long a generated migration tries. Its migrator shows nothing meanwhile, and may hold other locks. */
const MIGRATION_TRIES_FOR_MS = 60_000

export function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code)
}

export type LockingStep = Step & Pick<StoredStep, 'locks'>

/** The step, with the note that it locks these tables and views against readers. */
export function withLocks(step: Step, relations: readonly string[]): LockingStep {
  return { ...step, locks: { mode: 'access exclusive', tables: relations } }
}

/** The tables and views that these steps lock against readers, as SQL. */
export function lockedBy(steps: readonly LockingStep[]): string[] {
  return [...new Set(steps.flatMap(({ locks }) => locks?.tables ?? []))]
}

/** Selects, as `blocker`, which of `relations` (a `regclass[]`) the oldest other transaction has locked, and its process. */
export function blockerQuery(relations: string): string {
  return `select concat(' on ', l.relation::regclass, '. The oldest transaction there is ',
      coalesce('that of process ' || l.pid, 'a prepared one'),
      ', open for ' || floor(extract(epoch from clock_timestamp() - a.xact_start)) || ' s') as blocker
    from pg_locks l left join pg_stat_activity a using (pid)
    where l.granted and l.relation = any (${relations}) and l.pid is distinct from pg_backend_pid()
      and l.database = (select oid from pg_database where datname = current_database())
    order by a.xact_start limit 1`
}

/**
 * One statement that locks those of `relations` that exist, and keeps writers out of the key maps, as the statement
 * that would create their index does anyway. After `triesForMs` it fails with `failure`, in which `%` names the blocker.
 */
export function takeLocks(relations: readonly string[], triesForMs: number, failure: string): string {
  const keyMaps = syntax.table({ name: keyMapTable.name })
  const names = [...new Set([keyMaps, ...relations])].map(literal).join(', ')
  const shared = relations.includes(keyMaps) ? 'null' : `to_regclass(${literal(keyMaps)})`
  const body = `declare
  wanted regclass[] := array_remove(array(select to_regclass(name) from unnest(array[${names}]) as name), null);
  only_writers_wait regclass := ${shared};
  timeout interval := coalesce(nullif(current_setting('${ATTEMPT_MS}', true), ''), '${DEFAULT_LOCK_TIMEOUT_MS}') || ' ms';
  usual text := current_setting('lock_timeout');
  give_up_at timestamptz := clock_timestamp() + interval '${triesForMs} ms';
  deadline timestamptz;
  next record;
begin
  loop
    begin
      -- No query queues behind this weak lock, so it can wait until autovacuum yields.
      perform set_config('lock_timeout', (setting::integer + 1000)::text, true) from pg_settings where name = 'deadlock_timeout';
      for next in select oid::regclass as name from pg_class where oid = any (wanted) and relkind in ('r', 'p') loop
        execute format('lock table %s in share update exclusive mode', next.name);
      end loop;
      deadline := clock_timestamp() + timeout;
      for next in select name, relkind, relowner::regrole as owner
        from unnest(wanted) with ordinality as listed (name, place) join pg_class on oid = name order by place
      loop
        perform set_config('lock_timeout', greatest(1, extract(epoch from deadline - clock_timestamp()) * 1000)::integer::text, true);
        execute case
          -- This changes nothing. "lock table" would also lock every table that the view reads.
          when next.relkind in ('v', 'm') then format('alter table %s owner to %s', next.name, next.owner)
          when next.name = only_writers_wait then format('lock table %s in share mode', next.name)
          else format('lock table %s in access exclusive mode', next.name) end;
      end loop;
      exit;
    exception when lock_not_available or deadlock_detected then
      if clock_timestamp() > give_up_at then
        perform pg_stat_clear_snapshot();
        raise lock_not_available using message = replace(${literal(failure)}, '%', coalesce((${blockerQuery('array[next.name]')}), ''));
      end if;
    end;
    -- Any one order can deadlock with the application's.
    wanted := wanted[2:] || wanted[1];
    perform pg_sleep_for(timeout * (1 + 2 * random()));
  end loop;
  perform set_config('lock_timeout', usual, true);
end`
  return `do ${dollarQuoted(body)}`
}

/** The step with which a generated migration takes the locks of `steps`. */
export function lockStep(steps: readonly LockingStep[]): Step {
  const failure = 'Keywright: gave up waiting for a lock%. End that transaction, and migrate again.'
  return {
    kind: 'schema',
    reason: 'Takes the locks in short attempts, so that other queries go on while it waits.',
    sql: [takeLocks(lockedBy(steps), MIGRATION_TRIES_FOR_MS, failure)],
    lock: 'access exclusive',
  }
}
