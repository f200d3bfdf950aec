// The names that a project's TypeORM gives to keys and indexes.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { loadModule, resolveModule } from '../../project/modules.js'
import type { Project } from '../../project/project.js'
import { refusal } from '../../terminal/refusal.js'
import { askerOf } from '../loading/ask-config.js'
import type { LoadedConfig, Question } from '../loading/loaded-config.js'
import type { ConstraintNamer } from '../names.js'
import type { OrmContext } from '../orm.js'
import type { DataSourceDetails, LiveNamingStrategy } from './data-source.js'

const METHODS = {
  primary: 'primaryKeyName',
  foreign: 'foreignKeyName',
  unique: 'indexName',
  index: 'indexName',
} as const

/** Asks the data source's naming strategy. TypeORM's default one answers here, without a process. */
export function namerOf({ project, loaded }: OrmContext): ConstraintNamer {
  const isOwn = (loaded?.details as DataSourceDetails | undefined)?.naming === 'own-constraints'
  const ask = isOwn ? askerOf(loaded as LoadedConfig) : defaultStrategy(project)
  return (kind, table, columns, target) => {
    const args = target ? [table, columns, target.name, target.columns] : [table, columns]
    return String(ask({ method: METHODS[kind], args }))
  }
}

function defaultStrategy(project: Project): (question: Question) => unknown {
  const main = resolveModule(project, 'typeorm')
  if (main === undefined) throw refusal("typeorm is not installed. Install the project's dependencies first.")
  // Its own file loads much faster than the whole of TypeORM.
  const path = join(dirname(main), 'naming-strategy/DefaultNamingStrategy.js')
  const module = loadModule<{ DefaultNamingStrategy: new () => LiveNamingStrategy }>(
    existsSync(path) ? path : main,
  )
  const strategy = new module.DefaultNamingStrategy()
  return ({ method, args }) => strategy[method]?.(...args)
}
