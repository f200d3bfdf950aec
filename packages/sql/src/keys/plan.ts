import { KeywrightError } from '@keywright/core'
import { definitionOf, type KeySource } from '@keywright/core/internal'
import type { EntityModel, KeyField } from '../host.js'
import type { KeySupplies } from '../lease/supplies.js'
import { convertKey } from './convert.js'
import {
  type ColumnKeySource,
  computedFiller,
  type Filler,
  halfSource,
  leasedFiller,
  leasedSource,
  localSource,
  noSource,
  pairFiller,
} from './fillers.js'

/** How one entity gets its keys. */
export interface KeyPlan<Tx> {
  /** By property name. */
  readonly sources: ReadonlyMap<string, ColumnKeySource<Tx>>
  /** In order: a derived key comes after the keys that it reads. */
  readonly fillers: readonly Filler<Tx>[]
}

export function sourceOf(field: KeyField): KeySource {
  return definitionOf(field.strategy).source
}

export function planKeys<Tx>(model: EntityModel<Tx>, supplies: KeySupplies<Tx>): KeyPlan<Tx> {
  const sources = new Map<string, ColumnKeySource<Tx>>()
  const fillers: Filler<Tx>[] = []
  const owner = (field: KeyField): string => `${model.name}.${field.property}`
  // Whatever can be refused is, before a supply exists.
  const { app, local } = pairOf(model)
  const fields = inFillingOrder(model)
  for (const field of fields) supplies.checkNodes(field.strategy, owner(field))

  if (app) {
    const supply = supplies.ofPair(model, app, local)
    sources.set(app.property, halfSource(model.name, app, 'appId', supply))
    if (local) sources.set(local.property, halfSource(model.name, local, 'localId', supply))
    fillers.push(pairFiller(model.name, app, local, supply))
  }
  for (const field of fields) {
    const { property, strategy, valueType } = field
    const source = sourceOf(field)
    if (source.kind === 'local' || source.kind === 'fixed-node') {
      const own = localSource<Tx>(() => convertKey(strategy.next(), valueType))
      sources.set(property, own)
      fillers.push(computedFiller(property, own.inHand))
    } else if (source.kind === 'derived') {
      const remedy = 'Fill it in with "await kw.withKeys(entity, rows)".'
      sources.set(property, noSource(`"${owner(field)}" is derived from its row. ${remedy}`))
      fillers.push(computedFiller(property, (row) => convertKey(source.of(row), valueType)))
    } else if (source.kind === 'database') {
      sources.set(
        property,
        noSource(`The database makes "${owner(field)}". Insert the row, and read its key.`),
      )
    } else if (source.kind !== 'app-id' && source.kind !== 'local-id') {
      const supply =
        source.kind === 'leased-node'
          ? supplies.ofNodes(source, owner(field), [model, field])
          : supplies.ofCounter(source, model, field)
      sources.set(property, leasedSource(supply, valueType))
      fillers.push(leasedFiller(field, supply))
    }
  }
  return { sources, fillers }
}

function pairOf<Tx>(model: EntityModel<Tx>): { app: KeyField | undefined; local: KeyField | undefined } {
  const apps = model.keys.filter((field) => sourceOf(field).kind === 'app-id')
  const locals = model.keys.filter((field) => sourceOf(field).kind === 'local-id')
  if (apps.length <= 1 && locals.length <= apps.length) return { app: apps[0], local: locals[0] }
  throw new KeywrightError(
    'INVALID_OPTION',
    `"${model.name}" has ${apps.length} appId() and ${locals.length} localId() columns. A two-column key has one of each.`,
  )
}

function inFillingOrder<Tx>(model: EntityModel<Tx>): KeyField[] {
  const ordered = new Set<KeyField>()
  const visit = (field: KeyField, path: readonly KeyField[]): void => {
    if (path.includes(field)) {
      const circle = [...path, field].map((each) => `"${each.property}"`).join(' from ')
      throw new KeywrightError(
        'INVALID_OPTION',
        `The keys of "${model.name}" are derived in a circle: ${circle}. Derive one of them from other fields.`,
      )
    }
    const source = sourceOf(field)
    for (const other of model.keys) {
      if (source.kind === 'derived' && source.fields.includes(other.property)) visit(other, [...path, field])
    }
    ordered.add(field)
  }
  for (const field of model.keys) visit(field, [])
  return [...ordered]
}
