// Prisma 7's schema declares keys and versions in `///` comments, which "prisma contract print" drops. A contract
// without them would check no version, and nothing would say so. So `init` declares them again.
import { definitionOf, parseStrategy, strategyCode, type ValueType } from '@keywright/core/internal'
import type { TableName } from '@keywright/sql/internal'
import type { AppWiring } from '../../../init/wiring.js'
import { filesUnder } from '../../../project/files.js'
import { refusal } from '../../../terminal/refusal.js'
import { findTable } from '../../names.js'
import { CannotEdit } from '../../orm.js'
import { attribute, blocksOf, fieldsOf } from '../../prisma/schema/blocks.js'
import { annotationsOf } from '../../prisma/schema/declarations.js'
import { modelsOf } from '../../prisma/schema.js'
import { StrategyReader, USES_KEYWRIGHT } from '../../strategies.js'
import type { ContractSource, FieldEdit } from '../editor/source.js'
import { fieldType, generatorCall } from '../editor/types.js'
import {
  generatorsOf,
  integerValueOf,
  strategyCallOf,
  tablesOf,
  VERSION_GENERATOR,
} from '../schema/contract.js'
import { type CompiledSchema, relationsOf } from '../schema.js'

const ANNOTATED = /^[^\n]*\/\/\/.*@(key|version)\b/m
const GENERATED = /[/\\]generated[/\\]/

export function carryOver(wiring: AppWiring, schema: CompiledSchema, source: ContractSource): void {
  const { project, draft, catalog } = wiring.context
  const files = filesUnder(project.root, /\.prisma$/).filter(
    (path) =>
      !schema.sources.includes(path) &&
      !GENERATED.test(path.slice(project.root.length)) &&
      ANNOTATED.test(draft.read(path) ?? ''),
  )
  if (files.length === 0) return
  const strategies = new StrategyReader(() => wiring.sources(USES_KEYWRIGHT))
  const [tables, references] = [tablesOf(schema.contract), relationsOf(schema.models)]

  /** A schema of another database may lie in the same package, so a column that the contract lacks is passed over. */
  const edit = (table: TableName, column: string, changes: FieldEdit): void => {
    for (const model of schema.models.filter((each) => findTable(catalog, [each], table))) {
      const field = model.fields.find(({ name }) => name === column)
      try {
        if (field) source.model(model).setField(field.property, changes, [])
      } catch (error) {
        if (!(error instanceof CannotEdit)) throw error
        throw refusal(
          `${model.model}.${field?.property} cannot be given its annotation from Prisma 7, as ${error.message}.`,
        )
      }
    }
  }
  /** Prisma 7's client gave a key's type to whatever refers to it. */
  const retyped = new Set<unknown>()
  const readAs = (table: TableName, column: string, valueType: ValueType): void => {
    const stored = findTable(catalog, tables, table)?.storage.columns[column]
    if (!stored || retyped.has(stored) || integerValueOf(stored) !== 'bigint' || valueType === 'bigint')
      return
    retyped.add(stored)
    edit(table, column, { type: fieldType('bigint', valueType) })
    for (const { table: child, columns, target, targetColumns } of references) {
      const follower = findTable(catalog, [target], table) && columns[targetColumns.indexOf(column)]
      if (follower) readAs(child, follower, valueType)
    }
  }

  for (const model of modelsOf(files.flatMap((path) => blocksOf(draft, path)))) {
    for (const field of fieldsOf(model.block)) {
      const table = findTable(catalog, tables, model)
      const generated = table && generatorsOf(schema.contract, table).get(field.name)
      if (strategyCallOf(generated) || generated?.onUpdate?.id === VERSION_GENERATOR) continue
      const annotations = annotationsOf(draft, model.block, field)
      const [key, reference] = ['@key', '@keyRef'].map((name) =>
        attribute(annotations, name)?.slice(name.length + 1, -1),
      )
      const held = key ?? reference
      const strategy = held === undefined ? undefined : strategies.fromAnnotation(held)
      if (strategy) readAs(model, field.name, definitionOf(strategy).valueType)
      if (key) {
        const call = parseStrategy(key)
        edit(model, field.name, { onCreate: generatorCall({ name: call.name, code: strategyCode(call) }) })
      }
      const version = attribute(annotations, '@version')
      const options = /\brequired\s*:\s*true/.test(version ?? '') ? '{ required: true }' : ''
      if (version) edit(model, field.name, { onUpdate: `version(${options})` })
    }
  }
  const shown = files.map((path) => wiring.shown(path)).join(', ')
  wiring.notes.push(`The contract now declares the keys and versions of ${shown}, which you can delete.`)
}
