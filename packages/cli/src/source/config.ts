import { dirname, resolve } from 'node:path'
import { refusal } from '../terminal/refusal.js'
import { constantOf, staticText } from './constants.js'
import type { SourceFile } from './source-file.js'
import type { Node } from './syntax.js'
import { optionOf } from './values.js'

/** The value of the outermost property of that name in a configuration file. */
export function configValue(file: SourceFile, name: string): Node | undefined {
  const value = file
    .findAll('ObjectExpression')
    .map((object) => optionOf(object, name))
    .find(Boolean)
  return constantOf(file, value)
}

/** A path in a configuration file, made absolute from the folder `base`. One that only running the file would give is refused. */
export function configPath(
  file: SourceFile,
  node: Node | undefined,
  base: string = dirname(file.path),
): string | undefined {
  if (node === undefined) return undefined
  const text = staticText(file, node)
  if (text !== undefined) return resolve(base, text)
  throw refusal(`${file.path} computes the path ${file.textOf(node)}. Write it as a string.`)
}
