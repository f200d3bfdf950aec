import { constantOf } from '../../../source/constants.js'
import { bindingsOf, importName } from '../../../source/imports.js'
import { append, setOption } from '../../../source/lists.js'
import { SourceFile } from '../../../source/source-file.js'
import { as, type Node } from '../../../source/syntax.js'
import { hasSpread, nameOf, optionOf } from '../../../source/values.js'
import { CannotEdit, type OrmContext } from '../../orm.js'
import { DATABASE } from '../dialects.js'
import type { ContractSource } from '../editor/source.js'
import type { ContractLayout } from '../read-config.js'
import { EXTENSION_ID } from '../schema/contract.js'

export const ADAPTER_MODULE = 'keywright/prisma8'
export const EXTENSION = 'keywrightExtension'

/** Names Keywright's extension in the configuration, and in the contract where its language asks for that. */
export function addExtension(
  { draft, loaded }: OrmContext,
  { extensions }: Pick<ContractLayout, 'extensions'>,
  source: ContractSource,
): void {
  source.useExtension()
  const file = new SourceFile(draft, loaded?.path as string)
  const isAdded =
    bindingsOf(file).some(({ imported }) => imported === EXTENSION) &&
    draft.changes().some(({ path }) => path === file.path)
  if (extensions.includes(EXTENSION_ID) || isAdded) return

  const listed = (): Node | undefined => optionOf(sectionOf(file), 'extensions')
  if (!listed() && hasSpread(sectionOf(file)))
    throw new CannotEdit("the configuration's orm section is not written out")
  const name = importName(file, ADAPTER_MODULE, EXTENSION)
  const old = listed()
  const array = as(old, 'ArrayExpression')
  if (array) append(file, array, name)
  else if (!old) setOption(file, sectionOf(file), 'extensions', `[${name}]`)
  else {
    const property = as(sectionOf(file), 'ObjectExpression')?.properties.find(
      (each) => as(each, 'ObjectProperty')?.value === old,
    )
    file.replace(property as Node, `extensions: [...${file.textOf(old)}, ${name}]`)
  }
}

/** The options of the one call of the database package's `defineConfig`. */
function sectionOf(file: SourceFile): Node {
  const local = bindingsOf(file).find(
    ({ module, imported }) => module === `${DATABASE.module}/config` && imported === 'defineConfig',
  )?.local
  const [call, ...others] = file
    .findAll('CallExpression')
    .filter(({ callee }) => local && nameOf(callee) === local)
  const options = as(constantOf(file, call?.arguments[0]), 'ObjectExpression')
  if (!options || others.length > 0)
    throw new CannotEdit("the configuration's orm section is not written out")
  return options
}
