import type { Plan } from '@keywright/migrate/internal'
import { type Project, shown } from '../../../project/project.js'
import { constantOf } from '../../../source/constants.js'
import type { SourceFile } from '../../../source/source-file.js'
import { booleanOf, nameOf } from '../../../source/values.js'
import { refusal } from '../../../terminal/refusal.js'

const FOR_TESTS = /(^|[/._-])(tests?|e2e|specs?|fixtures?)[/._-]/

/** With `synchronize` on, the first start after the entities are edited would drop the old key with its column. */
export function reviewSynchronize(project: Project, files: readonly SourceFile[], plan: Plan): string[] {
  if (plan.tables.length === 0) return []
  const loses = plan.tables.some(({ before, after }) =>
    before.columns.some(
      ({ name, type }) => after.columns.find((other) => other.name === name)?.type !== type,
    ),
  )
  const settingFiles = files.filter(
    ({ text, path }) => /DataSource|TypeOrm/i.test(text) || /ormconfig/.test(path),
  )
  return settingFiles.flatMap((file) => {
    const path = shown({ ...project, cwd: project.root }, file.path)
    const settings = file
      .findAll('ObjectProperty')
      .filter(({ key }) => nameOf(key) === 'synchronize')
      .map(({ value }) => booleanOf(constantOf(file, value)))
    if (FOR_TESTS.test(path) || settings.every((value) => value === false)) return []
    if (!loses || !settings.includes(true))
      return `${path} can turn "synchronize" on. Keep it off wherever this migration has yet to run, or TypeORM changes the columns itself and may drop them.`
    throw refusal(
      `${path} sets "synchronize: true". On its next start TypeORM would drop the old columns, keys included, wherever they differ from the entities. Set it to false, then run the command again.`,
    )
  })
}
