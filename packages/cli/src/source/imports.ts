import { existsSync, readFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import type { Project } from '../project/project.js'
import { appendAfter, remove } from './lists.js'
import type { SourceFile } from './source-file.js'
import { as, endOf, findAll, type Node, type NodeOf, startOf, variablesIn } from './syntax.js'
import { nameOf, propertiesOf, requiredBy } from './values.js'

interface NamedImport {
  readonly module: string
  readonly imported: string
  readonly local: string
  readonly node: Node
  readonly statement: Node
}

/** The values that a file takes by name from other modules, through `import` or `require`. */
export function bindingsOf(file: SourceFile): NamedImport[] {
  return file.program.body.flatMap((statement): NamedImport[] => {
    if (statement.type === 'ImportDeclaration' && statement.importKind !== 'type') {
      const module = statement.source.value
      return statement.specifiers.flatMap((node) =>
        node.type === 'ImportSpecifier' && node.importKind !== 'type'
          ? { module, imported: nameOf(node.imported) ?? '', local: node.local.name, node, statement }
          : [],
      )
    }
    const [declared] = as(statement, 'VariableDeclaration')?.declarations ?? []
    const module = requiredBy(declared?.init)
    if (module === undefined || declared?.id.type !== 'ObjectPattern') return []
    return propertiesOf({ ...declared.id, type: 'ObjectExpression' }).map((node) => ({
      ...{ module, node, statement },
      imported: nameOf(node.key) ?? '',
      local: nameOf(node.value) ?? '',
    }))
  })
}

/** The name that a called function was exported under, whatever the file calls it. */
export function originalName(file: SourceFile, callee: Node): string {
  const local = as(callee, 'Identifier')?.name
  return bindingsOf(file).find((binding) => binding.local === local)?.imported ?? nameOf(callee) ?? ''
}

/** Imports a value if need be, and gives its name in the file: an alias where its own is taken. */
export function importName(file: SourceFile, module: string, name: string): string {
  const bindings = bindingsOf(file)
  const siblings = bindings.filter((binding) => binding.module === module)
  const present = siblings.find((binding) => binding.imported === name)
  if (present) return present.local
  const usesRequire = isCommonJs(file)
  const local = declaredNames(file).has(name) ? aliasOf(name) : name
  const entry = local === name ? name : `${name}${usesRequire ? ':' : ' as'} ${local}`
  const sibling = siblings.at(-1)
  if (sibling) {
    appendAfter(file, sibling.node, entry)
    return local
  }
  const source = file.quote(module)
  const line =
    (usesRequire ? `const { ${entry} } = require(${source})` : `import { ${entry} } from ${source}`) +
    file.semicolon
  const previous =
    file.program.body.findLast((statement) => statement.type === 'ImportDeclaration') ??
    bindings.at(-1)?.statement
  const at = previous ? file.afterComment(endOf(previous)) : startOf(file.program.body[0] ?? file.program)
  file.insert(at, previous ? `\n${line}` : `${line}\n`)
  return local
}

function aliasOf(name: string): string {
  return `kw${name.charAt(0).toUpperCase()}${name.slice(1)}`
}

/** Gives an import its own name back, once the one that had it is gone, as `nanoid` is after Keywright's replaced it. */
export function dropIdleAliases(file: SourceFile): void {
  for (const { imported, local } of bindingsOf(file)) {
    if (local !== aliasOf(imported)) continue
    const isTaken =
      declaredNames(file).has(imported) || mentionsIn(file).some(({ name }) => name === imported)
    if (isTaken) continue
    const binding = bindingsOf(file).find((each) => each.local === local) as NamedImport
    const places = [binding.node, ...mentionsIn(file).filter(({ name }) => name === local)]
    for (const node of places.sort((a, b) => startOf(b) - startOf(a))) file.replace(node, imported)
  }
}

/** The variables that a file mentions outside its imports. */
function mentionsIn(file: SourceFile): NodeOf<'Identifier'>[] {
  const imports = bindingsOf(file).map(({ statement }) => statement)
  const isImported = (node: Node): boolean =>
    imports.some((statement) => startOf(node) >= startOf(statement) && startOf(node) < endOf(statement))
  return variablesIn(file.program).filter((node) => !isImported(node))
}

export function isCommonJs(file: SourceFile): boolean {
  return (
    !file.program.body.some((statement) => /^(Import|Export)/.test(statement.type)) &&
    file.callsTo(/^require$/).length > 0
  )
}

function declaredNames(file: SourceFile): Set<string | undefined> {
  const { program } = file
  const imports = findAll(program, 'ImportDeclaration').flatMap(({ specifiers }) => specifiers)
  const values = findAll(program, 'ClassDeclaration', 'FunctionDeclaration', 'TSEnumDeclaration')
  const types = findAll(program, 'TSTypeAliasDeclaration', 'TSInterfaceDeclaration')
  return new Set([
    ...bindingsOf(file).map(({ local }) => local),
    ...imports.map(({ local }) => local.name),
    ...[...findAll(program, 'VariableDeclarator'), ...values, ...types].map(({ id }) => nameOf(id)),
  ])
}

/** The imported names that nothing else in the file mentions. */
export function unusedImports(file: SourceFile): Set<string> {
  const used = new Set(mentionsIn(file).map(({ name }) => name))
  return new Set(bindingsOf(file).flatMap(({ local }) => (used.has(local) ? [] : local)))
}

/** Removes the imports that edits left unused, which `noUnusedLocals` would reject. */
export function dropUnusedImports(file: SourceFile, unusedBefore: ReadonlySet<string>): void {
  for (const name of unusedImports(file)) {
    const binding = bindingsOf(file).find((candidate) => candidate.local === name)
    if (!binding || unusedBefore.has(name)) continue
    const count = as(binding.statement, 'ImportDeclaration')?.specifiers.length
    remove(file, count === 1 ? binding.statement : binding.node)
  }
}

/** The path by which `file` imports another, with an ending if the project writes them. */
export function relativeImport(project: Project, file: SourceFile, path: string): string {
  const sample = /(?:from |require\()["'](\.[^"']*)["']/.exec(file.text)?.[1]
  const settings = join(project.root, 'tsconfig.json')
  const strict =
    !file.isTypeScript ||
    (existsSync(settings) && /"node(1\d|2\d|next)"/i.test(readFileSync(settings, 'utf8')))
  const isModule = project.isModule || /\.m[jt]s$/.test(file.path)
  const usual =
    sample === undefined ? (isModule && strict ? 'js' : undefined) : /\.[cm]?([jt]s)$/.exec(sample)?.[1]
  // Nothing finds a .cjs or an .mjs file without its ending.
  const style = usual ?? (/\.[cm][jt]s$/.test(path) ? 'js' : undefined)
  const target = relative(dirname(file.path), path).replaceAll(sep, '/')
  return `${target.startsWith('.') ? '' : './'}${target.replace(/\.([cm]?)[jt]s$/, style ? `.$1${style}` : '')}`
}
