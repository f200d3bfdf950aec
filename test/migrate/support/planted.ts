// Adds to a random schema one reference of each kind that nothing declares.
import type { KeyColumns } from './oracle.ts'

/** A table with a key of its own. `ids` are SQL literals. */
export interface Root {
  readonly name: string
  readonly type: string
  readonly ids: readonly string[]
}

/** A column that holds keys. Its rows can refer to several tables. */
export interface Loose {
  /** `table.column`. */
  readonly name: string
  readonly parent: string
  /** What `--also` takes for it. Keys inside JSON have nothing. */
  readonly also: string | undefined
}

interface Kind {
  readonly column: string
  readonly parent: Root
  readonly type: string
  value(): string
}

const NAMES = ['owner_id', 'createdBy', 'assigned_to', 'AuthorID', 'parent']

export const quote = (name: string) => `"${name.replaceAll('"', '""')}"`

/** `chosen` are the tables that change. Most references lead to one of them, and the others must stay as they are. */
export function plant(roots: readonly Root[], chosen: readonly Root[], dialect: string, draw: () => number) {
  const oneOf = <T>(items: readonly T[]) => items[draw() % items.length]
  const bare = (root: Root) => oneOf(root.ids)?.replaceAll("'", '')
  const text = (root: Root) => (root.ids.length > 0 ? `'${bare(root)}'` : 'null')
  const kind = (column: string, type: (root: Root) => string, value: (root: Root) => string): Kind => {
    const parent = oneOf(draw() % 4 > 0 ? chosen : roots)!
    return {
      column,
      parent,
      type: type(parent),
      value: () => (parent.ids.length > 0 ? value(parent) : 'null'),
    }
  }
  const sameType = (root: Root) => root.type
  const key = (root: Root) => oneOf(root.ids)!
  const copied = kind('n', sameType, key)
  const nameless = kind('thing', sameType, key)
  const json = kind(
    'meta',
    () => 'json',
    (root) => `'{"by": {"owner_id": "${bare(root)}"}}'`,
  )
  const array = kind(
    'member_ids',
    (root) => `${root.type}[]`,
    (root) => `'{${bare(root)},null,${bare(root)},${bare(root)}}'`,
  )
  const kinds = [
    kind(oneOf(NAMES)!, sameType, key),
    kind('actor', () => 'varchar(40)', text),
    copied,
    json,
    // Nothing gives away a number under a meaningless name.
    ...(/int/.test(nameless.parent.type) ? [] : [nameless]),
    ...(dialect === 'postgres' ? [array] : []),
  ]
  const columns = kinds.map(({ column, type }) => `${quote(column)} ${type}`)
  const rows = [...roots, ...roots].map((root, tag) => [
    tag,
    `'${root.name.replaceAll("'", "''")}'`,
    text(root),
    ...kinds.map(({ value }) => value()),
  ])
  const body = 'insert into planted (n) values (new.id);'
  const trigger = `create trigger copies after insert on ${quote(copied.parent.name)} for each row`
  const followed = kinds.filter((each) => each !== json)
  const keys: KeyColumns[string] = {
    subject_id: (row) => String(row.subject_type),
    ...Object.fromEntries(followed.map(({ column, parent }) => [column, parent.name])),
  }
  const loose: Loose[] = [
    ...kinds.map((each) => ({
      name: `planted.${each.column}`,
      parent: each.parent.name,
      also: each === json ? undefined : `planted.${each.column}=${each.parent.name}`,
    })),
    ...roots.map(({ name }) => ({
      name: 'planted.subject_id',
      parent: name,
      also: `planted.subject_id=${name} where subject_type=${name}`,
    })),
  ]
  return {
    statements: [
      `create table planted (tag integer, subject_type varchar(40), subject_id varchar(40), ${columns.join(', ')})`,
      ...(dialect === 'postgres'
        ? [
            `create function copy() returns trigger language plpgsql as $$ begin ${body} return new; end $$`,
            `${trigger} execute function copy()`,
          ]
        : [`${trigger} begin ${body} end`]),
    ],
    /** Holds double quotes that are no names, so it must run as it is. */
    insert: `insert into planted values ${rows.map((row) => `(${row.join(', ')})`).join(', ')}`,
    keys,
    loose,
  }
}
