import type { Strategy } from '@keywright/core'
import { type Definition, definitionOf } from '@keywright/core/internal'
import { type Column, getTableName } from 'drizzle-orm'
import { whenBuilt } from '../hooks/build.js'
import { guardBuilders } from '../hooks/builders.js'
import { drizzleChanged } from '../hooks/changed.js'
import { describeData } from '../hooks/data-type.js'
import { keepExactInJson } from '../hooks/relations.js'
import { codecOf } from './codec.js'
import { declare, type KeyDeclaration } from './declaration.js'
import { defaultKey } from './default-key.js'
import { type ColumnKit, noteUse } from './kits.js'
import { assertOptions, type KeyOptions, splitName, wrongColumn } from './options.js'
import { storageOf, usualType } from './storage.js'

/** Stands in for a default until its column is built, so that a hook that never ran cannot go unnoticed. */
export function unbuilt(): never {
  throw drizzleChanged('how columns are built')
}

interface ResolvedKeyColumn extends Pick<KeyDeclaration, 'strategy' | 'storage'> {
  readonly definition: Definition
  readonly sqlType: string
}

/** A dialect's `key` or `keyRef`. */
export function keyHelper(kit: ColumnKit, role: KeyDeclaration['role']): unknown {
  return (...args: unknown[]): object => keyBuilder(kit, role, args)
}

/** A wrong declaration throws once its table gives it a name. */
function keyBuilder(kit: ColumnKit, role: KeyDeclaration['role'], args: readonly unknown[]): object {
  const [name, strategy, options = {}] = splitName(args)
  const resolve = (where: string): ResolvedKeyColumn => {
    const definition = definitionOf(strategy as Strategy, where)
    assertOptions(options, { column: 'string', brand: 'string', keepDefault: 'boolean' }, where)
    const sqlType = (options as KeyOptions).column ?? usualType(definition, kit.dialect)
    const storage = storageOf(definition, sqlType, kit.dialect, where)
    return { strategy: strategy as Strategy, definition, sqlType, storage }
  }
  let resolved: ResolvedKeyColumn
  try {
    resolved = resolve('A key')
  } catch {
    return whenBuilt(kit.integer(name), (_column, where) => resolve(where))
  }
  const { definition, sqlType, storage } = resolved
  const generated = role === 'key' && definition.source.kind === 'database'
  // SQLite generates keys only in an `integer`, and drizzle-kit writes AUTOINCREMENT only for its own.
  const builder = generated && kit.dialect === 'sqlite' ? kit.integer(name) : kit.column(name, sqlType)
  if (role === 'key') builder.notNull().$defaultFn(unbuilt)
  guardBuilders(kit.builders)
  noteUse(kit)
  return whenBuilt(builder, (column, where) => {
    const { table } = column
    const keyColumn = {
      table: { name: getTableName(table) },
      column: column.name,
      strategy: resolved.strategy,
      valueType: definition.valueType,
    }
    const declaration = { role, table, strategy: resolved.strategy, keyColumn, storage }
    const codec = codecOf(declaration, sqlType, kit.dialect, where)
    column.mapToDriverValue = codec.toDriver
    column.mapFromDriverValue = codec.fromDriver
    keepExactInJson(column, storage, kit.dialect)
    describeData(kit, column, definition, storage, (options as KeyOptions).column)
    declare(column, declaration)
    if (role === 'keyRef') return
    const { keepDefault = false } = options as KeyOptions
    assertNoOtherDefault(column, where, keepDefault)
    column.defaultFn = generated ? undefined : defaultKey(column, resolved.strategy, where)
    const keepsCounter =
      keepDefault && column.default === undefined && definition.column.kind.startsWith('int')
    if (!generated && !keepsCounter) return
    if (kit.dialect === 'sqlite' && !column.primary) {
      throw wrongColumn(where, 'needs .primaryKey(): SQLite generates no other column.')
    }
    kit.generate(column, sqlType)
  })
}

function assertNoOtherDefault(column: Column, where: string, keepDefault: boolean): void {
  if (
    column.defaultFn === unbuilt &&
    (keepDefault || column.default === undefined) &&
    !column.onUpdateFn &&
    !column.generated
  ) {
    return
  }
  throw wrongColumn(
    where,
    'gets its value from its strategy. Remove its .default(), .$defaultFn(), .$onUpdate() or .generatedAlwaysAs(). A .default() for other writers may stay with { keepDefault: true }.',
  )
}
