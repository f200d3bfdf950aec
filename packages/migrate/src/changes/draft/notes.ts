// What a plan tells its reader. A draft holds each note as a kind and its parts, so that code can tell notes apart
// without reading English. They are put into words last.
import { DROPS_UNKNOWN_CHECKS } from '../../catalog/bookkeeping.js'

const SENTENCES = {
  // What the user has to know or do.
  'supply-key': (column: string): string =>
    `${column} has no default: from now on every insert must supply it, as Keywright does.`,
  'keeps-values': (column: string): string => `${column} exists already, and keeps its values.`,
  'deploy-application': (key: string): string =>
    `The database stops generating ${key}, so an insert without a key fails. Deploy the code that uses Keywright together with this change.`,
  'keeps-default': (key: string): string =>
    `The database goes on filling in ${key} for seeds, raw SQL and old instances. Run adopt without --keep-default to end that.`,
  'own-keys-pass': (key: string, strategy: string): string =>
    `An insert that gives ${key} keeps that value. Remove any code that makes these keys, so that new rows get ${strategy} ones.`,
  'has-key-already': (table: string): string => `${table} has that primary key already.`,
  'old-key-stays-unique': (table: string, columns: string): string =>
    `The old key of ${table} (${columns}) stays unique, and keeps its references.`,
  'supply-column': (column: string): string =>
    `${column} has no default: from now on every insert must supply it.`,
  'no-auto-increment': (column: string, limit: string): string =>
    `The application must now supply ${column}: this database cannot auto-increment ${limit}.`,
  'ids-move-to-map': (map: string): string => `The external ids are then in the key map "${map}" only.`,
  'old-values-resolve': (column: string, map: string): string =>
    `The key map "${map}" leads from the old values of ${column} to the new keys.`,
  'index-dropped': (index: string): string => `The index ${index} is dropped.`,
  'sequence-stays-wide': (sequence: string): string =>
    `The reverse migration leaves the sequence ${sequence} at 64 bits, as others may use it.`,
  'sequence-stays': (sequence: string, others: string, key: string): string =>
    `The sequence ${sequence} stays, as it also serves ${others}. It no longer keeps their values apart from ${key}.`,
  'skips-natural-key': (key: string): string =>
    `--all leaves ${key} alone, as it looks like a natural key. Name its table to re-key it.`,
  'check-in-place-of-trigger': (check: string, key: string): string =>
    `This account cannot create triggers, so the check ${check} refuses an insert without ${key}. Do not let a tool such as "${DROPS_UNKNOWN_CHECKS}" drop it.`,
  'set-with-reference': (column: string, table: string): string =>
    `${column} must be set with every reference to ${table}.`,
  'null-without-reference': (column: string, table: string): string =>
    `${column} is null in rows that refer to no row of ${table}. While it is null the database does not check the reference, so fill it in and make it required.`,
  'outside-copies-stay': (): string =>
    'Copies of old keys in JSON, URLs, caches and other systems stay as they are.',
  'skips-schema': (schema: string): string =>
    `--all leaves the keys of the schema ${schema} alone. Name its tables to re-key them.`,
  'skips-ledger': (table: string): string =>
    `--all leaves ${table} alone, as it looks like a list of migrations. Name it to re-key it.`,
  'skips-type': (key: string, type: string): string => `--all leaves ${key} alone, as it is ${type}.`,
  'old-keys-resolve': (table: string, map: string): string =>
    `The key map "${map}" leads from each old key of ${table} to its new one.`,
  'random-first-version': (table: string): string =>
    `A key of ${table} can come again after a delete, so new rows start at a random version, which no copy of a deleted row has.`,
  'checked-by-cascade': (table: string, relations: string): string =>
    `A save or remove that cascades through ${relations} now checks each row of ${table} that it holds, changed or not. One stale row fails it with STALE_VERSION.`,
  'raised-by-nested-write': (table: string, relations: string): string =>
    `A nested write through ${relations} now raises the version of each row of ${table} that it updates or links anew, and checks one that it carries. Older copies then fail with STALE_VERSION.`,
  'raised-by-own-relation': (table: string, relations: string): string =>
    `A change to ${relations} is now a write to its row of ${table}, so it conflicts with any other change to that row.`,
  'raised-by-action': (table: string, actions: string): string =>
    `The database itself updates ${table} (${actions}). That now raises the version, so older copies fail with STALE_VERSION.`,
  'unseen-action': (table: string, actions: string): string =>
    `The database itself updates ${table} (${actions}). No trigger sees that, so the version stays, and an older copy still passes its check.`,
  'trigger-dropped': (trigger: string, why: string): string =>
    `The trigger ${trigger} is dropped, as ${why}.`,
  'unique-with-partition-key': (key: string, columns: string): string =>
    `The unique index on ${key} also holds ${columns}, as partitioning demands. So the database does not refuse a key that comes again with another ${columns}.`,
  'integers-are-wide': (key: string, product: string): string =>
    `${key} stays as it is: ${product}'s integers have 64 bits already.`,
  'wide-already': (key: string): string => `${key} and all that refer to it have 64 bits already.`,

  // What may go wrong.
  'narrow-sequence-user': (column: string, sequence: string, type: string): string =>
    `${column} also takes its values from ${sequence}, and stays ${type}. Widen it too, or its inserts fail once the sequence has passed that type.`,
  'unique-without-new-columns': (table: string, columns: string, lacking: string): string =>
    `${table} (${columns}) stays unique without ${lacking}, so it refuses rows that differ only in that. Extend that key too.`,
  'refers-only-to-such-keys': (column: string, type: string): string =>
    `${column} becomes ${type}, so it can then refer only to tables with such keys.`,
  'no-time-column': (table: string, column: string): string =>
    `${table} has no column ${column}, so its keys carry the time of the migration.`,
  'triggers-fire-twice': (product: string, table: string): string =>
    `${product} sets a version with a second update, so the other update triggers of ${table} fire once more for a writer that does not set it.`,
  'holder-keeps-type': (column: string, type: string, keyType: string, table: string): string =>
    `${column} stays ${type}. Check that it can hold every ${keyType} key of ${table}.`,
  'refresh-view': (view: string): string =>
    `The materialized view ${view} may hold the old keys, through a routine or a whole row. Refresh it after the change.`,
  'may-break': (what: string, trouble: string): string =>
    `The ${what} is kept as it is, but it seems that it ${trouble}. Check it before the change.`,
  'check-trigger': (trigger: string, column: string): string =>
    `The trigger ${trigger} is kept as it is. Check that it, and any table it writes to, suits the new ${column}.`,
}

type Sentences = typeof SENTENCES

export type Note = {
  [Kind in keyof Sentences]: [kind: Kind, ...parts: Parameters<Sentences[Kind]>]
}[keyof Sentences]

/** Whether it holds as soon as the change has run. Online it holds only after `finish`. */
export function appliesImmediately([kind]: Note): boolean {
  return kind === 'supply-key' || kind === 'supply-column' || kind === 'deploy-application'
}

const ASIDES: readonly Note[0][] = [
  'keeps-values',
  'has-key-already',
  'index-dropped',
  'trigger-dropped',
  'sequence-stays-wide',
  'skips-natural-key',
  'skips-schema',
  'skips-ledger',
  'skips-type',
  'integers-are-wide',
  'wide-already',
]

/** Whether it only explains the plan, and asks nothing of the application. */
export function isAside([kind]: Note): boolean {
  return ASIDES.includes(kind)
}

/** Each distinct note as a sentence. */
export function inWords(notes: readonly Note[]): string[] {
  const sentences: Record<Note[0], (...parts: string[]) => string> = SENTENCES
  return [...new Set(notes.map(([kind, ...parts]) => sentences[kind](...parts)))]
}
