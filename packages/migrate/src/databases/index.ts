import type { DialectName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/model.js'
import type { Engine, Syntax } from './database.js'
import { mysql } from './mysql/index.js'
import { postgres } from './postgres/index.js'
import { sqlite } from './sqlite/index.js'

export const engines: Readonly<Record<DialectName, Engine>> = { postgres, mysql, sqlite }

export function syntaxOf(catalog: Catalog): Syntax {
  return engines[catalog.dialect].syntax(catalog)
}
