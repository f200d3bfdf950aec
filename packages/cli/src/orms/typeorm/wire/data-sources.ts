import { importsOf } from '../../../init/imported.js'
import type { AppWiring } from '../../../init/wiring.js'
import { configValue } from '../../../source/config.js'
import { constantOf } from '../../../source/constants.js'
import { append } from '../../../source/lists.js'
import { constantFor } from '../../../source/places.js'
import { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, type NodeOf } from '../../../source/syntax.js'
import { hasSpread, nameOf, ownerOf } from '../../../source/values.js'
import { listMigration } from '../migrations.js'

function dataSourcesIn(file: SourceFile): NodeOf<'NewExpression'>[] {
  return file.findAll('NewExpression').filter(({ callee }) => nameOf(callee) === 'DataSource')
}

/** The calls of `initialize()` on a data source, and on nothing else that has such a method. */
export function initializeCalls(file: SourceFile, declaring: readonly SourceFile[]): CallNode[] {
  // A script that takes migrations back must start without Keywright's tables.
  if (/\.(undoLastMigration|dropDatabase)\(/.test(file.text)) return []
  const namesIn = (each: SourceFile): (string | undefined)[] =>
    dataSourcesIn(each).map((node) => constantFor(each, node))
  const declared = declaring.flatMap(namesIn)
  const names = new Set([
    ...namesIn(file),
    ...declaring.flatMap((each) =>
      importsOf(file, each.path).flatMap(({ imported, local }) =>
        imported === 'default' || declared.includes(imported) ? local : [],
      ),
    ),
  ])
  return file.callsTo(/^initialize$/).filter(({ callee }) => {
    const name = nameOf(ownerOf(callee))
    if (name !== undefined) return names.has(name) || /data_?source$/i.test(name)
    return nameOf(as(ownerOf(callee), 'NewExpression')?.callee) === 'DataSource'
  })
}

/** A data source that lists no migrations would not run the new one. */
export function listMigrations(wiring: AppWiring, declaring: readonly SourceFile[]): void {
  const { project, draft } = wiring.context
  if (wiring.sources(/\bmigrations\b/).some((file) => configValue(file, 'migrations'))) return
  const [file, ...others] = declaring
  const options = file && as(constantOf(file, dataSourcesIn(file)[0]?.arguments[0]), 'ObjectExpression')
  if (!file || !options || others.length > 0 || hasSpread(options)) {
    wiring.notes.push(
      'No data source is found that lists migrations. Add the new one to its "migrations", or run "npx keywright apply setup".',
    )
    return
  }
  append(file, options, 'migrations: []')
  wiring.afterSave = async ([path]): Promise<void> => {
    const name = path && /\bclass (\w+)/.exec(new SourceFile(draft, path).text)?.[1]
    if (!path || !name) return
    listMigration(project, file, path, name)
    draft.save()
  }
}
