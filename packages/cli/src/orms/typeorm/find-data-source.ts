// TypeORM has no usual place for a data source: its command is told the file. This finds the one that it would be told.
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { ProjectDraft } from '../../project/draft.js'
import { type Project, readManifest, shown } from '../../project/project.js'
import type { SourceFile } from '../../source/source-file.js'
import { parsable, sourcesMatching } from '../../source/sources.js'
import { as } from '../../source/syntax.js'
import { hasSpread, nameOf, optionOf } from '../../source/values.js'

const FOR_TESTS = /(^|[/._-])(tests?|e2e|specs?|fixtures?)[/._-]/
const IN_SCRIPT = /typeorm\b[^&|;]*?\s(?:-d|--dataSource)[\s=]+["']?([^\s"']+)/g

/** The files that the package's scripts give to TypeORM's command, else those that export a data source. */
export function dataSourceFiles(project: Project): string[] {
  const scripted = namedInScripts(project).filter((path) => !isForTests(project, path))
  if (scripted.length > 0) return scripted
  const making = sourcesMatching(project, new ProjectDraft(), /new (\w+\.)?DataSource\(/)
  // A file that exports nothing is a program, and is not ours to run.
  const modules = making.filter(({ path, text }) => /\bexports?\b/.test(text) && !isForTests(project, path))
  return parsable(modules)
    .filter(makesDataSource)
    .map(({ path }) => path)
}

export function isForTests(project: Project, path: string): boolean {
  return FOR_TESTS.test(shown({ ...project, cwd: project.root }, path))
}

function namedInScripts({ root }: Project): string[] {
  const manifest = join(root, 'package.json')
  const scripts = existsSync(manifest) ? Object.values(readManifest(manifest).scripts ?? {}) : []
  const named = scripts.flatMap((script) => [...script.matchAll(IN_SCRIPT)])
  const paths = [...new Set(named.map(([, path = '']) => resolve(root, path)))].filter(existsSync)
  // Where scripts name both the source and its compiled copy, the source is the newer.
  const sources = paths.filter((path) => /\.[cm]?ts$/.test(path))
  return sources.length > 0 ? sources : paths
}

/** Options without a `type` make none: TypeORM throws. */
function makesDataSource(file: SourceFile): boolean {
  return file.findAll('NewExpression').some(({ callee, arguments: [options] }) => {
    const lacksType = as(options, 'ObjectExpression') && !hasSpread(options) && !optionOf(options, 'type')
    return nameOf(callee) === 'DataSource' && !lacksType
  })
}
