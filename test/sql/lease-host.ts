import { definitionOf } from '@keywright/core/internal'
import type { EntityModel, Host } from '@keywright/sql/internal'
import type { Strategy } from 'keywright'

/** An entity with nothing but keys. Each column is named after its property. */
export function modelOf(name: string, strategies: Record<string, Strategy>): EntityModel<any> {
  const keys = Object.entries(strategies).map(([property, strategy]) => ({
    property,
    column: property,
    strategy,
    valueType: definitionOf(strategy).valueType,
  }))
  return {
    name,
    table: { name },
    properties: [],
    primaryKey: keys,
    keys,
    version: undefined,
    rows: undefined as never,
  }
}

type Parts = Pick<Host<any>, 'dialect' | 'entities' | 'session' | 'openLeaseConnection'> & {
  synchronous?: boolean
}

/** A host without an ORM. */
export function hostOf(parts: Parts): Host<any> {
  return {
    synchronous: false,
    entity: (name) => parts.entities.find((model) => model.name === name)!,
    transaction: () => {
      throw new Error('Leases open no transactions.')
    },
    ...parts,
  }
}
