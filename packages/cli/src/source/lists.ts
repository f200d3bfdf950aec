import type { SourceFile } from './source-file.js'
import { as, endOf, type Node, startOf } from './syntax.js'
import { elementsOf, optionOf, optionsIn } from './values.js'

/** Adds a last entry to an object or array literal, laid out as the others are. */
export function append(file: SourceFile, list: Node, entry: string): void {
  const last = (as(list, 'ObjectExpression')?.properties ?? elementsOf(as(list, 'ArrayExpression'))).at(-1)
  if (last) appendAfter(file, last, entry)
  else file.insert(startOf(list) + 1, list.type === 'ObjectExpression' ? ` ${entry} ` : entry)
}

/** Adds an entry after the last of any comma-separated list. A comment stays on the line that it was on. */
export function appendAfter(file: SourceFile, last: Node, entry: string): void {
  const end = endOf(last)
  if (!file.startsLine(last)) {
    file.insert(end, `, ${entry}`)
    return
  }
  const comma = /^\s*,/.exec(file.text.slice(end))?.[0]
  const at = file.afterComment(end + (comma?.length ?? 0))
  file.insert(at, `\n${file.indentOf(last)}${entry}${comma ? ',' : ''}`)
  if (!comma) file.insert(end, ',')
}

/** Takes an entry and its comma out of a list, or a decorator or field out of a class. Comments stay. */
export function remove(file: SourceFile, item: Node): void {
  const { text } = file
  const following = /^(\s*,)?[ \t]*/.exec(text.slice(endOf(item))) as RegExpExecArray
  const end = endOf(item) + following[0].length
  const lineEnd = /^\r?\n/.exec(text.slice(end))?.[0]
  const leading = /,[ \t]*$/.exec(text.slice(file.lineStart(startOf(item)), startOf(item)))?.[0]
  if (file.startsLine(item) && lineEnd) file.splice(file.lineStart(startOf(item)), end + lineEnd.length, '')
  else if (!following[1] && leading) file.splice(startOf(item) - leading.length, endOf(item), '')
  else file.splice(startOf(item), end, '')
}

/** Sets an option in an object literal, or in the one among a call's arguments. A call without one is given one. */
export function setOption(file: SourceFile, owner: Node, name: string, code: string): void {
  const options = as(optionsIn(owner), 'ObjectExpression')
  const old = optionOf(options, name)
  const last = as(owner, 'CallExpression')?.arguments.at(-1)
  if (old) file.replace(old, code)
  else if (options) append(file, options, `${name}: ${code}`)
  else if (last) appendAfter(file, last, `{ ${name}: ${code} }`)
  else file.insert(endOf(owner) - 1, `{ ${name}: ${code} }`)
}
