import { constantOf } from './constants.js'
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
