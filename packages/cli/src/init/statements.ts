import { isCommonJs } from '../source/imports.js'
import { append } from '../source/lists.js'
import { constantFor, placeOf } from '../source/places.js'
import type { SourceFile } from '../source/source-file.js'
import { as, endOf, type Node, startOf, variablesIn } from '../source/syntax.js'

/** Next.js and SvelteKit refuse a route or a file of server actions that exports anything else. */
export function hasFixedExports({ path, program, text }: SourceFile): boolean {
  return (
    /^\s*['"]use server['"]/m.test(text.slice(0, startOf(program.body[0] ?? program))) ||
    /[/\\](app[/\\](.*[/\\])?(route|page|layout)|\+(server|page|layout)(\.server)?)\.[jt]sx?$/.test(path)
  )
}

/** Whether the file exports a value, or the constant that takes it. */
export function isExported(file: SourceFile, value: Node): boolean {
  const name = constantFor(file, value)?.replaceAll('$', '\\$')
  const listed = new RegExp(`(export\\s*\\{|export default |exports\\b)[^\\n(]*\\b${name}\\b`)
  const { statement } = placeOf(file, value)
  return statement.type.startsWith('Export') || (name !== undefined && listed.test(file.text))
}

/** `wanted`, numbered if the file already has something of that name. */
export function freeName(file: SourceFile, wanted: string): string {
  const taken = new Set(variablesIn(file.program).map(({ name }) => name))
  let name = wanted
  for (let number = 2; taken.has(name); number++) name = `${wanted}${number}`
  return name
}

/** Adds a statement on a line of its own. A comment behind the old one stays there. */
export function insertAfter(file: SourceFile, statement: Node, code: string): void {
  const at = file.afterComment(endOf(statement))
  const closing = /^[ \t]*(\r?\n|$)/.test(file.text.slice(at)) ? file.semicolon : ';'
  file.insert(at, `\n${file.indentOf(statement)}${code}${closing}`)
}

/** Adds a statement above the comments that belong to the old one. */
export function insertBefore(file: SourceFile, statement: Node, code: string): void {
  const start = startOf(statement)
  if (!file.startsLine(statement)) {
    file.insert(start, `${code}; `)
    return
  }
  const line = file.lineStart(start)
  const comments = /(?:^[ \t]*(?:\/\/.*|\/\*(?:[^*]|\*(?!\/))*\*\/[ \t]*)\r?\n)+(?![\s\S])/m.exec(
    file.text.slice(0, line),
  )
  const at = comments?.index ?? line
  file.insert(at, `${file.indentOf(statement)}${code}${file.semicolon}\n`)
}

/** Declares a constant at the top level, and exports it in the way that the file exports others. Gives its name. */
export function exportAfter(
  file: SourceFile,
  statement: Node,
  wanted: string,
  value: string,
  type = '',
): string {
  const name = freeName(file, wanted)
  const usesRequire = isCommonJs(file)
  const declaration = `const ${name}${type && `: ${type}`} = ${value}`
  insertAfter(file, statement, usesRequire ? declaration : `export ${declaration}`)
  if (usesRequire) addToExports(file, statement, name)
  return name
}

function addToExports(file: SourceFile, statement: Node, name: string): void {
  const last = file.program.body.at(-1) as Node
  const whole = file
    .findAll('AssignmentExpression')
    .findLast(({ left }) => file.textOf(left) === 'module.exports')
  const object = as(whole?.right, 'ObjectExpression')
  if (object && startOf(object) > endOf(statement)) append(file, object, name)
  else insertAfter(file, last, `module.exports.${name} = ${name}`)
}
