// TypeORM has no usual place for a data source: its command is told the file. This finds the one that it would be told.
import { ProjectDraft } from '../../project/draft.js'
import { type Project, pathsInScripts, shown } from '../../project/project.js'
import { ancestorsOf, constantFor, isFunction, placeOf } from '../../source/places.js'
import { SourceFile } from '../../source/source-file.js'
import { parsable, sourcesMatching } from '../../source/sources.js'
import { as, type Node } from '../../source/syntax.js'
import { hasSpread, nameOf, optionOf } from '../../source/values.js'
import { NEST_ROOT } from './data-source.js'

const FOR_TESTS = /(^|[/._-])(tests?|e2e|specs?|fixtures?)[/._-]/
const EXPORTS = /\bexports?\b/
const IN_SCRIPT = /typeorm\b[^&|;]*?\s(?:-d|--dataSource)[\s=]+["']?([^\s"']+)/g

/**
 * The files that the package's scripts give to TypeORM's command, else those that export a data source, else NestJS's
 * modules. Failing those, a file that makes one out of reach: it cannot be loaded, and the command has to say so.
 */
export function dataSourceFiles(project: Project): string[] {
  const scripted = namedInScripts(project).filter((path) => !isForTests(project, path))
  if (scripted.length > 0) return scripted
  const mentioning = sourcesMatching(project, new ProjectDraft(), /new (\w+\.)?DataSource\(|TypeOrmModule/)
  const files = parsable(mentioning.filter(({ path }) => !isForTests(project, path)))
  const isRoot = ({ text }: SourceFile): boolean => NEST_ROOT.test(text)
  const choices = [
    files.filter((file) => !isRoot(file) && exportsDataSource(file)),
    files.filter(isRoot),
    files.filter((file) => dataSourcesMadeIn(file).length > 0).slice(0, 1),
  ]
  const paths = (choices.find(({ length }) => length > 0) ?? []).map(({ path }) => path)
  const ofApplication = paths.filter((path) => !/seed/i.test(path.slice(project.root.length)))
  return ofApplication.length > 0 ? ofApplication : paths
}

/** Whether a file is a program or a part of one, and so not ours to run. What a script or `--config` names is. */
export function isOutOfReach(project: Project, path: string): boolean {
  if (project.config !== undefined || namedInScripts(project).includes(path)) return false
  const file = new SourceFile(new ProjectDraft(), path)
  return NEST_ROOT.test(file.text) ? !EXPORTS.test(file.text) : !exportsDataSource(file)
}

export function isForTests(project: Project, path: string): boolean {
  return FOR_TESTS.test(shown({ ...project, cwd: project.root }, path))
}

function namedInScripts(project: Project): string[] {
  const paths = pathsInScripts(project, IN_SCRIPT)
  // Where scripts name both the source and its compiled copy, the source is the newer.
  const sources = paths.filter((path) => /\.[cm]?ts$/.test(path))
  return sources.length > 0 ? sources : paths
}

/** Options without a `type` make none: TypeORM throws. */
function dataSourcesMadeIn(file: SourceFile): Node[] {
  return file.findAll('NewExpression').filter(({ callee, arguments: [options] }) => {
    const lacksType = as(options, 'ObjectExpression') && !hasSpread(options) && !optionOf(options, 'type')
    return nameOf(callee) === 'DataSource' && !lacksType
  })
}

/** One that a function makes counts only where the file itself calls that function, and keeps the result. */
function exportsDataSource(file: SourceFile): boolean {
  const keptCalls = file.findAll('CallExpression').filter((call) => {
    const { isTopLevel, statement, between } = placeOf(file, call)
    const isKept = statement.type !== 'ExpressionStatement' || between.at(-1)?.type === 'AssignmentExpression'
    return isTopLevel && isKept && !between.some(isFunction)
  })
  const isMadeAtOnce = (node: Node): boolean => {
    const around = ancestorsOf(file, node)
    const maker = around.findLast(isFunction)
    if (!maker) return !around.some(({ type }) => type === 'ClassBody')
    const name = nameOf(as(maker, 'FunctionDeclaration')?.id) ?? constantFor(file, maker)
    return keptCalls.some((call) => around.includes(call) || (name && nameOf(call.callee) === name))
  }
  return EXPORTS.test(file.text) && dataSourcesMadeIn(file).some(isMadeAtOnce)
}
