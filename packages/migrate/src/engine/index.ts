import type { DialectName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/model.js'
import { mysql } from '../mysql/engine.js'
import { postgres } from '../postgres/engine.js'
import { sqlite } from '../sqlite/engine.js'
import type { Engine, Syntax } from './engine.js'

export const engines: Readonly<Record<DialectName, Engine>> = { postgres, mysql, sqlite }

export function syntaxOf(catalog: Catalog): Syntax {
  return engines[catalog.dialect].syntax(catalog)
}
