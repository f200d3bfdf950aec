// With `synchronize` on, the first start after the entities are edited would drop the old key with its column.
// The loaded data source says whether it is on. Only options that cannot be loaded, such as those of a NestJS
// module beside it, are judged by their source.
import type { Plan } from '@keywright/migrate/internal'
import { type Project, shown } from '../../../project/project.js'
import { constantOf } from '../../../source/constants.js'
import type { SourceFile } from '../../../source/source-file.js'
import { booleanOf, nameOf } from '../../../source/values.js'
import { refusal } from '../../../terminal/refusal.js'
import type { TypeOrmConfig } from '../config.js'
import { isForTests } from '../find-data-source.js'

interface SynchronizeUse {
  readonly path: string
  /** `elsewhere`: it is off here, and other variables could turn it on. */
  readonly state: 'on' | 'unknown' | 'elsewhere'
}

export function reviewSynchronize(project: Project, config: TypeOrmConfig, plan: Plan): string[] {
  if (plan.tables.length === 0) return []
  const loses = plan.tables.some(({ before, after }) =>
    before.columns.some(
      ({ name, type }) => after.columns.find((other) => other.name === name)?.type !== type,
    ),
  )
  return usesOf(project, config).map(({ path, state }) => {
    const file = shown({ ...project, cwd: project.root }, path)
    if (!loses || state === 'elsewhere')
      return `${file} can turn "synchronize" on. Keep it off wherever this migration has yet to run, or TypeORM changes the columns itself and may drop them.`
    const finding = state === 'on' ? 'sets "synchronize: true"' : 'may turn "synchronize" on'
    throw refusal(
      `${file} ${finding}. On its next start TypeORM would drop the old columns, keys included, wherever they differ from the entities. Set it to false, then run the command again.`,
    )
  })
}

function usesOf(project: Project, { files, loaded }: TypeOrmConfig): SynchronizeUse[] {
  if (loaded?.synchronize) return [{ path: loaded.path, state: 'on' }]
  const hasRun = ({ path }: SourceFile): boolean => loaded?.files.includes(path) === true
  // Once a data source is chosen, the project's others do not count.
  const isOther = (file: SourceFile): boolean =>
    project.config !== undefined && !hasRun(file) && !/TypeOrm\w*(Module|Options)/.test(file.text)
  const settingFiles = files
    .filter(({ text, path }) => /DataSource|TypeOrm/i.test(text) || /ormconfig/.test(path))
    .filter((file) => !isForTests(project, file.path) && !isOther(file))
  return settingFiles.flatMap((file): SynchronizeUse[] => {
    const { path } = file
    const values = file
      .findAll('ObjectProperty')
      .filter(({ key }) => nameOf(key) === 'synchronize')
      .map(({ value }) => constantOf(file, value) ?? value)
      .filter((value) => booleanOf(value) !== false)
    if (values.length === 0) return []
    if (hasRun(file)) return [{ path, state: 'elsewhere' }]
    if (values.some(booleanOf)) return [{ path, state: 'on' }]
    // A module usually shares its settings with the data source, but adds this one for development.
    const followsStage = values.some((value) => /NODE_ENV/.test(file.textOf(value)))
    return [{ path, state: loaded && !followsStage ? 'elsewhere' : 'unknown' }]
  })
}
