import { dirname, join, resolve } from 'node:path'
import { KeywrightError } from '@keywright/core'
import type { SourceFile } from './source-file.js'
import { as, findAll, type Node, nameOf, optionOf, stringOf } from './syntax.js'

/** The value of the outermost property of that name in a configuration file. */
export function configValue(file: SourceFile, name: string): Node | undefined {
  const value = findAll(file.program, 'ObjectExpression')
    .map((object) => optionOf(object, name))
    .find(Boolean)
  return constantOf(file, value)
}

/** Follows a name to the constant that the file declares under it. */
export function constantOf(file: SourceFile, node: Node | undefined): Node | undefined {
  const name = as(node, 'Identifier')?.name
  if (name === undefined) return node
  const declared = findAll(file.program, 'VariableDeclaration').flatMap(({ declarations }) => declarations)
  return declared.find(({ id }) => nameOf(id) === name)?.init ?? node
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

/** A path in a configuration file, made absolute. One that only running the file would give is refused. */
export function configPath(file: SourceFile, node: Node | undefined): string | undefined {
  if (node === undefined) return undefined
  const text = staticText(file, node)
  if (text !== undefined) return resolve(dirname(file.path), text)
  throw new KeywrightError(
    'MIGRATION_REFUSED',
    `${file.path} computes the path ${file.textOf(node)}. Write it as a string, or pass --orm sql.`,
  )
}
