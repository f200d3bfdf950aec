// On a partitioned table PostgreSQL builds no index concurrently, makes no constraint from an index, and before
// version 18 adds no foreign key without checking its rows. It does all this on a single partition. And it reads no
// row when the parent gets an index or a foreign key that each partition has already. So a mirror is made on one
// partition after another, and then on the parent. The partitions are looked up as the step runs.
import type { TableName } from '@keywright/sql/internal'
import { shortHash } from '../../../catalog/standard-sql.js'
import { type Locks, type OnlineStep, PARTITION_ADDED, WORK } from '../../online.js'
import { dollarQuoted, syntax } from '../syntax.js'
import { executeEach, regclass } from '../trees.js'
import { transaction } from './step.js'

const { literal, quote } = syntax

/** Holds what `noteNames` notes, from the cut-over on. */
export const NAMES: string = `${WORK}.names`

/** What each partition needs before its parent can have a mirror. */
export interface PartitionWork {
  /** A query for what is left to do, in the form that the action `partitions` describes. */
  readonly pending: string
  readonly target?: string
}

function leaves(table: TableName): string {
  return `select relid as leaf from pg_partition_tree(${regclass(table)}) where isleaf`
}

/** Fails unless each partition is ready, so that the statements after it read no row. */
export function nonePending({ pending }: PartitionWork): string {
  const message = 'Keywright: a partition was added a moment ago, and lacks the new indexes or constraints.'
  return `do ${dollarQuoted(`begin
  if exists (${pending}) then raise sqlstate '${PARTITION_ADDED}' using message = ${literal(message)}; end if;
end`)}`
}

/** A step that does the work in each partition, and then runs `sql` under `locks`. */
export function inEachPartition(
  phase: OnlineStep['phase'],
  reason: string,
  work: PartitionWork,
  sql: readonly string[] = [],
  locks?: Locks,
): OnlineStep {
  const step = transaction(phase, reason, [nonePending(work), ...sql], locks ?? 'share update exclusive')
  return { ...step, action: { kind: 'partitions', ...work } }
}

/** The index that each partition gets for one mirror. */
export interface LeafIndexes extends PartitionWork {
  /** Makes each a `primary key` or a `unique` constraint of its partition. */
  constrain(kind: string): string
  /** Drops those that no parent's index has taken up, also from detached tables. */
  readonly drop: string
}

export function leafIndexes(table: TableName, mirror: string, unique: boolean, body: string): LeafIndexes {
  const prefix = `${WORK}_${shortHash(mirror, 8)}_`
  const built = `pg_index join pg_class x on x.oid = indexrelid and starts_with(x.relname, '${prefix}')`
  const create = `create ${unique ? 'unique ' : ''}index concurrently %I on %s %s`
  return {
    pending: `select format('${create}', name, leaf, ${literal(body)}) as statement,
      format('%s.%I', relnamespace::regnamespace, name) as index
    from (${leaves(table)}) as leaves join pg_class on oid = leaf, concat('${prefix}', oid) as name
    where not exists (select from ${built} where indrelid = leaf and indisvalid) order by oid`,
    constrain: (kind) =>
      executeEach(`select format('alter table %s add ${kind} using index %I', indrelid::regclass, x.relname)
    from ${built} where indisvalid and indrelid in (${leaves(table)})`),
    drop: executeEach(
      `select 'drop index ' || indexrelid::regclass from ${built} where not x.relispartition`,
    ),
  }
}

/** The foreign key that each partition gets for one mirror. */
export interface LeafKeys extends PartitionWork {
  /** Adds it to all partitions at once, without checking their rows. */
  readonly add: string
  /** Drops those that no parent's foreign key has taken up. */
  readonly drop: string
}

/** `clause` is the foreign key as `add` takes it, under the name `mirror`. */
export function leafKeys(table: TableName, mirror: string, clause: string, target: TableName): LeafKeys {
  const add = `'alter table ' || leaf || ${literal(` add ${clause} not valid`)}`
  const validate = `'alter table ' || leaf || ${literal(` validate constraint ${quote(mirror)}`)}`
  return {
    target: syntax.table(target),
    pending: `select case when k.oid is null then ${add} else ${validate} end as statement,
      case when k.oid is null then leaf::text end as locked
    from (${leaves(table)}) as leaves left join pg_constraint k on conrelid = leaf and conname = ${literal(mirror)}
    where convalidated is not true order by k.oid is not null, leaf`,
    add: executeEach(`select ${add} from (${leaves(table)}) as leaves`),
    drop: executeEach(`select format('alter table %s drop constraint %I', conrelid::regclass, conname)
    from pg_constraint where conname = ${literal(mirror)} and contype = 'f' and conparentid = 0`),
  }
}
