import type { DialectName } from '@keywright/sql/internal'
import { mysql } from '../mysql/engine.js'
import { postgres } from '../postgres/engine.js'
import { sqlite } from '../sqlite/engine.js'
import type { Engine } from './engine.js'

export const engines: Readonly<Record<DialectName, Engine>> = { postgres, mysql, sqlite }
