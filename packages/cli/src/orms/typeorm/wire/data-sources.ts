import { importsOf } from '../../../init/imported.js'
import type { AppWiring } from '../../../init/wiring.js'
import { configValue } from '../../../source/config.js'
import { constantOf } from '../../../source/constants.js'
import { append } from '../../../source/lists.js'
import { constantFor } from '../../../source/places.js'
import { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, type NodeOf } from '../../../source/syntax.js'
import { hasSpread, nameOf, optionOf, ownerOf } from '../../../source/values.js'
import type { DataSourceDetails } from '../data-source.js'
import { listMigration } from '../migrations.js'

function dataSourcesIn(file: SourceFile): NodeOf<'NewExpression'>[] {
  return file.findAll('NewExpression').filter(({ callee }) => nameOf(callee) === 'DataSource')
}

/** The calls of `initialize()` on a data source, but for those of the `foreign` files, and on nothing else. */
export function initializeCalls(
  file: SourceFile,
  declaring: readonly SourceFile[],
  foreign: readonly SourceFile[],
): CallNode[] {
  // A script that takes migrations back has no use for Keywright.
  if (/\.undoLastMigration\(/.test(file.text) || foreign.some(({ path }) => path === file.path)) return []
  const names = namesIn(file, declaring)
  const foreignNames = namesIn(file, foreign)
  return file.callsTo(/^initialize$/).filter(({ callee }) => {
    const name = nameOf(ownerOf(callee))
    if (name === undefined) return nameOf(as(ownerOf(callee), 'NewExpression')?.callee) === 'DataSource'
    return !foreignNames.includes(name) && (names.includes(name) || /data_?source$/i.test(name))
  })
}

/** What `file` calls the data sources of these files. */
function namesIn(file: SourceFile, declaring: readonly SourceFile[]): (string | undefined)[] {
  return declaring.flatMap((each) => {
    const declared = dataSourcesIn(each).map((node) => constantFor(each, node))
    if (each.path === file.path) return declared
    return importsOf(file, each.path).flatMap(({ imported, local }) =>
      imported === 'default' || declared.includes(imported) ? local : [],
    )
  })
}

/** A data source that lists no migrations would not run the new one. */
export function listMigrations(wiring: AppWiring, declaring: readonly SourceFile[]): void {
  const { project, draft, loaded } = wiring.context
  const details = loaded?.details as DataSourceDetails | undefined
  const hasList = details
    ? details.migrations !== undefined || details.migrationPatterns.length > 0
    : wiring.sources(/\bmigrations\b/).some((file) => configValue(file, 'migrations'))
  if (hasList) return
  const [file, ...others] = declaring.filter(({ path }) => !loaded || path === loaded.path)
  const options = file && as(constantOf(file, dataSourcesIn(file)[0]?.arguments[0]), 'ObjectExpression')
  if (!file || !options || others.length > 0 || hasSpread(options) || optionOf(options, 'migrations')) return
  append(file, options, 'migrations: []')
  wiring.afterSave = async ([path]): Promise<void> => {
    const name = path && /\bclass (\w+)/.exec(new SourceFile(draft, path).text)?.[1]
    if (!path || !name) return
    listMigration(project, file, path, name)
    draft.save()
  }
}
