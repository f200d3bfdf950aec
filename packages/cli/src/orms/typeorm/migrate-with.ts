import { join } from 'node:path'
import { shellWord } from '@keywright/sql/internal'
import { packageManager } from '../../project/package-manager.js'
import { type Project, scriptsOf } from '../../project/project.js'
import { readText } from '../../project/read-text.js'

const NAMES_DATA_SOURCE = /\s(-d|--dataSource)[\s=]/
const MAKES_DATA_SOURCE = /\bnew (\w+\.)?DataSource\(/

/** TypeORM's manual has projects define a script `typeorm`, and only that knows how their entities are compiled. */
export function migrateWith(project: Project, config: string | undefined): string | undefined {
  const script = scriptsOf(project).typeorm
  if (script === undefined || config === undefined) return undefined
  const manager = packageManager(project)
  const command = `${manager} run typeorm ${manager === 'npm' ? '-- ' : ''}migration:run`
  if (NAMES_DATA_SOURCE.test(script)) return script.includes(config) ? command : undefined
  // The options of NestJS's module are a configuration too, which TypeORM's command cannot load.
  const isDataSource = MAKES_DATA_SOURCE.test(readText(join(project.root, config)))
  return isDataSource ? `${command} -d ${shellWord(config)}` : undefined
}
