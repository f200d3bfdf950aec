// Edits a contract that is written with the TypeScript builder.
import { constantOf } from '../../../source/constants.js'
import { importName } from '../../../source/imports.js'
import { append, setOption } from '../../../source/lists.js'
import type { SourceFile } from '../../../source/source-file.js'
import { importTidier, parsable, sourcesMatching } from '../../../source/sources.js'
import { as, type CallNode, type Node } from '../../../source/syntax.js'
import { hasSpread, optionOf, propertiesOf, resultOf } from '../../../source/values.js'
import { CannotEdit, type OrmContext } from '../../orm.js'
import { EXTENSION_ID } from '../schema/contract.js'
import { ADAPTER_MODULE, EXTENSION } from '../wire/extension.js'
import { typeCode } from './builder-fields.js'
import { BuilderModel, indexOptions } from './builder-model.js'
import { callsOf, helperAt } from './builder-syntax.js'
import { type ContractSource, OWN_POLICY, OWN_TABLES, type OwnModel } from './source.js'

const BUILDS = /\bdefineContract\b|\bmodel\s*\(/

/** `inputs` are the files that the configuration names. The models may be in others. */
export function builderSource({ project, draft }: OrmContext, inputs: readonly string[]): ContractSource {
  const files = parsable(sourcesMatching(project, draft, BUILDS))
  const tidy = importTidier(files)
  const home = (): SourceFile => {
    const defining = files.filter((file) => callsOf(file, 'defineContract').length > 0)
    const named = defining.filter(({ path }) => inputs.includes(path))
    const [file, ...others] = named.length > 0 ? named : defining
    if (!file || others.length > 0 || callsOf(file, 'defineContract').length > 1)
      throw new CannotEdit('exactly one defineContract(...) has to make the contract')
    return file
  }
  const filesFor = (): SourceFile[] => {
    // A project may hold several contracts, whose models have the same names.
    const other = (file: SourceFile): boolean => file !== home() && callsOf(file, 'defineContract').length > 0
    return files.filter((file) => !other(file))
  }
  return {
    model: (model) => new BuilderModel(filesFor(), model),
    addModels: (models, namespace) => addModels(home(), models, namespace),
    useExtension: () => useExtension(home()),
    finish: tidy,
  }
}

function contractCall(file: SourceFile): CallNode {
  return callsOf(file, 'defineContract')[0] as CallNode
}

function useExtension(file: SourceFile): void {
  const definition = (): Node | undefined =>
    as(constantOf(file, contractCall(file).arguments[0]), 'ObjectExpression')
  const listed = (): Node | undefined => constantOf(file, optionOf(definition(), 'extensions'))
  if (optionOf(listed(), EXTENSION_ID)) return
  const isWrittenOut = listed() ? as(listed(), 'ObjectExpression') : definition() && !hasSpread(definition())
  if (!isWrittenOut) throw new CannotEdit("defineContract's extensions are not written out")
  const entry = `${EXTENSION_ID}: ${importName(file, ADAPTER_MODULE, EXTENSION)}`
  if (listed()) append(file, as(listed(), 'ObjectExpression') as Node, entry)
  else setOption(file, definition() as Node, 'extensions', `{ ${entry} }`)
}

function addModels(file: SourceFile, models: readonly OwnModel[], namespace: string | undefined): void {
  const list = (): Node => {
    const [definition, callback] = contractCall(file).arguments
    const given = optionOf(constantOf(file, callback ? resultOf(callback) : definition), 'models')
    const object = as(constantOf(file, given), 'ObjectExpression')
    if (!object) throw new CannotEdit("defineContract's models are not written out")
    return object
  }
  const [model, field, type] = ['model', 'field', 'type'].map((name) => helperAt(file, list(), name)) as [
    string,
    string,
    string,
  ]
  const last = propertiesOf(list()).at(-1)
  const indent = last && file.startsLine(last) ? file.indentOf(last) : file.indentOf(list()) + file.indentUnit
  for (const [at, own] of models.entries()) {
    const lines = modelLines(file, own, { model, field, type }, namespace)
    const comment = at === 0 ? [OWN_TABLES] : []
    append(file, list(), [...comment, ...lines].join(`\n${indent}`))
  }
}

function modelLines(
  file: SourceFile,
  { name, fields, primaryKey, indexes }: OwnModel,
  helpers: Readonly<Record<'model' | 'field' | 'type', string>>,
  namespace: string | undefined,
): string[] {
  const unit = file.indentUnit
  const listOf = (owner: string, names: readonly string[]): string =>
    `[${names.map((each) => `${owner}.${each}`).join(', ')}]`
  const columns = fields.map((field) => {
    const column = `${helpers.field}.column(${typeCode(file, helpers.type, field.type)})`
    return `${unit}${unit}${field.name}: ${column}${field.optional ? '.optional()' : ''},`
  })
  const indexCalls = indexes.map(
    (index) =>
      `constraints.index(${listOf('cols', index.fields)}, { ${indexOptions(file, index).join(', ')} })`,
  )
  const settings = `table: ${file.quote(name)}, control: ${file.quote(OWN_POLICY)}`
  const storage =
    indexes.length === 0
      ? `{ ${settings} }`
      : `({ cols, constraints }) => ({ ${settings}, indexes: [${indexCalls.join(', ')}] })`
  return [
    `${name}: ${helpers.model}(${file.quote(name)}, {`,
    ...(namespace === undefined ? [] : [`${unit}namespace: ${file.quote(namespace)},`]),
    `${unit}fields: {`,
    ...columns,
    `${unit}},`,
    '})',
    `${unit}.attributes(({ fields, constraints }) => ({ id: constraints.id(${listOf('fields', primaryKey)}) }))`,
    `${unit}.sql(${storage})`,
  ]
}
