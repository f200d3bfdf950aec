import { dirname, join } from 'node:path'
import type { SourceFile } from './source-file.js'
import { as, type Node } from './syntax.js'
import { nameOf, stringOf } from './values.js'

/** Follows a name to the constant that the file declares under it. */
export function constantOf(file: SourceFile, node: Node | undefined): Node | undefined {
  const name = as(node, 'Identifier')?.name
  if (name === undefined) return node
  return file.findAll('VariableDeclarator').find(({ id }) => nameOf(id) === name)?.init ?? node
}

/** The text of an expression made of strings, `__dirname`, `+` and `path.join`. */
export function staticText(file: SourceFile, given: Node | undefined): string | undefined {
  const node = constantOf(file, given)
  if (/^(__)?dirname$/.test(nameOf(given) ?? '') && stringOf(given) === undefined) return dirname(file.path)
  const sum = as(node, 'BinaryExpression')
  const call = as(node, 'CallExpression')
  const template = as(node, 'TemplateLiteral')
  const joins = /^(join|resolve)$/.test(nameOf(call?.callee) ?? '')
  const pieces = sum ? [sum.left, sum.right] : joins ? call?.arguments : template?.expressions
  if (!pieces) return stringOf(node)
  const parts = pieces.flatMap((piece) => staticText(file, piece) ?? [])
  if (parts.length < pieces.length) return undefined
  if (template) return template.quasis.map((quasi, at) => quasi.value.cooked + (parts[at] ?? '')).join('')
  return joins ? join(...parts) : parts.join('')
}
