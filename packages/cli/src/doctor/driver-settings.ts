import type { RoundingSetting } from '@keywright/migrate/internal'
import type { DialectName } from '@keywright/sql/internal'
import { type Project, shown } from '../project/project.js'
import { constantOf } from '../source/constants.js'
import { originalName } from '../source/imports.js'
import type { SourceFile } from '../source/source-file.js'
import { as, callsTo, findAll, type Node, nameOf, optionOf, propertiesOf, startOf } from '../source/syntax.js'

/** Matches every file that can hold one of the settings below. */
export const DRIVER_CODE = /TypeParser|parseInt8|BigNumbers|bigIntAsNumber|mysql2|libsql|better-sqlite3/i

interface DriverContext {
  readonly dialect: DialectName
  /** Whether one of Keywright's adapters is in use, which makes mysql2 and better-sqlite3 exact by itself. */
  readonly adapted: boolean
}

/** A piece of source that rounds, and what to write in its place. */
interface Culprit {
  readonly node: Node
  readonly effect: string
  readonly replacement: string
}

const ROUNDS = 'reads 64-bit integers as numbers'

/** By dialect and option: the value that rounds, and the one that does not. */
const OPTIONS: Readonly<Record<DialectName, Readonly<Record<string, readonly [RegExp, string]>>>> = {
  postgres: { parseInt8: [/^true$/, 'false'] },
  mysql: { supportBigNumbers: [/^false$/, 'true'], bigIntAsNumber: [/^true$/, 'false'] },
  sqlite: { intMode: [/^.number.$/, "'bigint'"] },
}

export function culpritsIn(file: SourceFile, { dialect, adapted }: DriverContext): Culprit[] {
  const explicit = options(file, dialect)
  if (dialect === 'postgres') return [...explicit, ...typeParsers(file)]
  if (dialect === 'mysql') return adapted ? explicit : [...explicit, ...mysql2Defaults(file)]
  return [...explicit, ...libsqlDefaults(file), ...(adapted ? [] : betterSqlite3Defaults(file))]
}

export function settingOf(
  project: Project,
  file: SourceFile,
  { node, effect, replacement }: Culprit,
): RoundingSetting {
  const where = `${shown(project, file.path)}:${file.text.slice(0, startOf(node)).split('\n').length}`
  return {
    problem: `${where} ${effect}.`,
    edit: `In ${where}, replace «${file.textOf(node)}» with «${replacement}»`,
  }
}

function options(file: SourceFile, dialect: DialectName): Culprit[] {
  const settings = [
    ...findAll(file.program, 'ObjectProperty').map((node) => ({ node, key: node.key, value: node.value })),
    ...findAll(file.program, 'AssignmentExpression').map((node) => ({
      node,
      key: node.left,
      value: node.right,
    })),
  ]
  return settings.flatMap(({ node, key, value }) => {
    const name = nameOf(key) ?? ''
    const [bad, good] = (Object.hasOwn(OPTIONS[dialect], name) && OPTIONS[dialect][name]) || []
    if (!bad?.test(file.textOf(value))) return []
    return {
      node,
      effect: ROUNDS,
      replacement: file.textOf(node).slice(0, startOf(value) - startOf(node)) + good,
    }
  })
}

function typeParsers(file: SourceFile): Culprit[] {
  return callsTo(file.program, /^setTypeParser$/).flatMap((node) => {
    const [type, parser] = [node.arguments[0], node.arguments.at(-1)].map((each) => constantOf(file, each))
    if (!type || !parser || !/^20$|\bINT8$/i.test(file.textOf(type))) return []
    const code = file.textOf(parser)
    const rounds =
      /\b(Number|parseInt|parseFloat)\b|=>\s*\+/.test(code) && !/SafeInteger|SAFE_INTEGER/.test(code)
    const kept = file.textOf(node).slice(0, startOf(node.arguments.at(-1) as Node) - startOf(node))
    return rounds ? { node, effect: ROUNDS, replacement: `${kept}String)` } : []
  })
}

const uses = (file: SourceFile, module: string): boolean =>
  new RegExp(`["']${module}(/\\w+)?["']`).test(file.text)

/** Adds an option to an object literal that plainly lacks it. */
function lacking(
  file: SourceFile,
  given: Node | undefined,
  option: string,
  value: string,
  effect: string,
): Culprit[] {
  const object = as(constantOf(file, given), 'ObjectExpression')
  const [first] = propertiesOf(object)
  if (!object || !first || propertiesOf(object).length < object.properties.length || optionOf(object, option))
    return []
  return [{ node: first, effect, replacement: `${file.textOf(first)}, ${option}: ${value}` }]
}

function mysql2Defaults(file: SourceFile): Culprit[] {
  if (!uses(file, 'mysql2') || /supportBigNumbers|typeCast/.test(file.text)) return []
  const effect = `opens mysql2 without supportBigNumbers, and so ${ROUNDS}`
  return callsTo(file.program, /^create(Pool|Connection)$/).flatMap(({ arguments: [given] }) => {
    const settings = constantOf(file, given)
    if (!given || !settings) return []
    if (!/^(["'`]|process\.env\b)/.test(file.textOf(settings)))
      return lacking(file, given, 'supportBigNumbers', 'true', effect)
    return { node: given, effect, replacement: `{ uri: ${file.textOf(given)}, supportBigNumbers: true }` }
  })
}

function libsqlDefaults(file: SourceFile): Culprit[] {
  if (!uses(file, '@(libsql/client|prisma/adapter-libsql)')) return []
  return [...findAll(file.program, 'CallExpression'), ...findAll(file.program, 'NewExpression')]
    .filter(({ callee }) => /^(createClient|PrismaLibSql)$/i.test(originalName(file, callee)))
    .filter((call) => optionOf(constantOf(file, call.arguments[0]), 'url'))
    .flatMap((call) =>
      lacking(
        file,
        call.arguments[0],
        'intMode',
        "'bigint'",
        'opens libsql without intMode, and so fails on any integer that a number cannot hold',
      ),
    )
}

function betterSqlite3Defaults(file: SourceFile): Culprit[] {
  const [, imported, required] =
    /import\s+(\w+)\s+from\s+["']better-sqlite3["']|(\w+)\s*=\s*require\(["']better-sqlite3["']/.exec(
      file.text,
    ) ?? []
  if (/safeIntegers/i.test(file.text)) return []
  return findAll(file.program, 'NewExpression')
    .filter(({ callee }) => file.textOf(callee) === (imported ?? required))
    .map((node) => ({
      node,
      effect: `opens better-sqlite3 without safe integers, and so ${ROUNDS}`,
      replacement: `${file.textOf(node)}.defaultSafeIntegers(true)`,
    }))
}
