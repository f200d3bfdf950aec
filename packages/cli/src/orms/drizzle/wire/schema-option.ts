import { basename, parse } from 'node:path'
import { importsOf } from '../../../init/imported.js'
import { freeName, insertAfter } from '../../../init/statements.js'
import type { Project } from '../../../project/project.js'
import { constantOf } from '../../../source/constants.js'
import { bindingsOf, isCommonJs, relativeImport } from '../../../source/imports.js'
import type { SourceFile } from '../../../source/source-file.js'
import type { CallNode, Node } from '../../../source/syntax.js'
import { optionOf } from '../../../source/values.js'
import type { DrizzleConfig } from '../config.js'
import { OWN_FILE } from '../editor/own-tables.js'

/** The `schema` that a call of `drizzle` is given. */
export function givenSchema(file: SourceFile, call: CallNode): Node | undefined {
  return call.arguments.map((argument) => optionOf(constantOf(file, argument), 'schema')).find(Boolean)
}

/** The files that export all tables between them. */
export function schemaEntries({ entries }: DrizzleConfig): SourceFile[] {
  const own = entries.filter(({ path }) => !basename(path).startsWith(`${OWN_FILE}.`))
  const reExports = (index: SourceFile, { path }: SourceFile): boolean => {
    const stem = parse(path).name.replace(/\W/g, '\\$&')
    return new RegExp(`export \\* from ['"][^'"]*/${stem}(\\.\\w+)?['"]`).test(index.text)
  }
  const index = own.find((each) => own.every((other) => other === each || reExports(each, other)))
  return index ? [index] : own
}

/** Imports the schema's files below Keywright, and gives the options that pass their tables. */
export function importSchema(project: Project, file: SourceFile, entries: readonly SourceFile[]): string {
  let anchor = bindingsOf(file).find(({ imported }) => imported === 'withKeywright')?.statement as Node
  const usesRequire = isCommonJs(file)
  const names = entries.map(({ path }) => {
    const present = importsOf(file, path).find(({ imported }) => imported === (usesRequire ? 'default' : '*'))
    if (present) return present.local
    const stem = basename(path)
      .replace(/\.\w+$/, '')
      .replace(/[^a-z\d]+(.?)/gi, (_all, letter: string) => letter.toUpperCase())
      .replace(/^\d+|schema$/gi, '')
    const name = freeName(file, entries.length === 1 || stem === '' ? 'schema' : `${stem}Schema`)
    const source = file.quote(relativeImport(project, file, path))
    const line = usesRequire ? `const ${name} = require(${source})` : `import * as ${name} from ${source}`
    insertAfter(file, anchor, line)
    anchor = file.program.body[file.program.body.findIndex(({ start }) => start === anchor.start) + 1] as Node
    return name
  })
  const value = names.length === 1 ? names[0] : `{ ${names.map((name) => `...${name}`).join(', ')} }`
  return value === 'schema' ? '{ schema }' : `{ schema: ${value} }`
}
