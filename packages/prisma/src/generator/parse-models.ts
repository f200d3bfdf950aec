import {
  type Attribute,
  blocksOf,
  type FieldLine,
  itemsOf,
  type SchemaTextBlock,
} from '../declaration/schema-text.js'
import type { Compound, DmmfField, DmmfModel } from './dmmf.js'

export interface ParsedModel extends DmmfModel {
  /** The fields of each unique constraint that covers all rows. */
  readonly uniques: readonly (readonly string[])[]
}

type Attributed = { readonly attributes: readonly Attribute[] }

/** The models in a schema's text, as Prisma describes them to a generator. */
export function parseModels(text: string): ParsedModel[] {
  const blocks = blocksOf(text).filter(({ keyword }) => keyword === 'model' || keyword === 'view')
  const names = new Set(blocks.map(({ name }) => name))
  return blocks.filter((block) => !find(block, 'ignore')).map((block) => modelOf(block, names))
}

function modelOf(block: SchemaTextBlock, models: ReadonlySet<string>): ParsedModel {
  const fields = block.fields.filter((field) => field.type !== 'Unsupported' && !find(field, 'ignore'))
  const id = find(block, 'id')
  const constraints = block.attributes.filter(({ name }) => name === 'unique')
  const isTotal = (unique: Attribute | undefined): boolean =>
    unique !== undefined && !unique.args.some(({ label }) => label === 'where')
  return {
    name: block.name,
    dbName: textOf(argument(find(block, 'map'), 'name', true)),
    schema: textOf(argument(find(block, 'schema'), 'map', true)),
    fields: fields.map((field) => fieldOf(block.name, field, models)),
    primaryKey: id ? compoundOf(id) : null,
    uniqueIndexes: constraints.map(compoundOf),
    uniques: [
      ...fields.filter((field) => isTotal(find(field, 'unique'))).map(({ name }) => [name]),
      ...constraints.filter(isTotal).map((unique) => compoundOf(unique).fields),
    ],
  }
}

function fieldOf(model: string, field: FieldLine, models: ReadonlySet<string>): DmmfField {
  const { name, type, modifier, documentation } = field
  const native = field.attributes.find((attribute) => attribute.name.includes('.'))
  const fallback = argument(find(field, 'default'), 'value', true)
  const relation = find(field, 'relation')
  return {
    name,
    type,
    documentation,
    dbName: textOf(argument(find(field, 'map'), 'name', true)),
    kind: models.has(type) ? 'object' : 'scalar',
    isList: modifier === '[',
    isRequired: modifier !== '?',
    isId: find(field, 'id') !== undefined,
    nativeType: native
      ? [native.name.split('.')[1] as string, native.args.map(({ tokens }) => tokens.join(''))]
      : null,
    ...(fallback && { default: defaultOf(fallback) }),
    ...(models.has(type) && {
      relationName: textOf(argument(relation, 'name', true)) ?? [model, type].sort().join('To'),
      relationFromFields: namesOf(argument(relation, 'fields')),
      relationToFields: namesOf(argument(relation, 'references')),
    }),
  }
}

/** A function with its arguments, a number, or the text of any other constant. */
function defaultOf(tokens: readonly string[]): unknown {
  const [first = '', second] = tokens
  if (second === '(') return { name: first, args: itemsOf(tokens.slice(1)).map((item) => item.tokens[0]) }
  return /^-?\d/.test(first) ? Number(first) : tokens.join('')
}

function compoundOf(attribute: Attribute): Compound {
  return { name: textOf(argument(attribute, 'name')), fields: namesOf(argument(attribute, 'fields', true)) }
}

function find({ attributes }: Attributed, name: string): Attribute | undefined {
  return attributes.find((attribute) => attribute.name === name)
}

/** An attribute's main argument may go without its label. */
function argument(
  attribute: Attribute | undefined,
  label: string,
  main = false,
): readonly string[] | undefined {
  return attribute?.args.find((each) => each.label === label || (main && each.label === undefined))?.tokens
}

/** The fields in `[a, b(sort: Desc)]`. Prisma also takes one field without brackets. */
function namesOf(tokens: readonly string[] = []): string[] {
  return tokens[0] === '[' ? itemsOf(tokens).map((item) => item.tokens[0] as string) : tokens.slice(0, 1)
}

/** Prisma's strings have JSON's escapes. */
function textOf(tokens: readonly string[] | undefined): string | null {
  return tokens?.[0] ? JSON.parse(tokens[0]) : null
}
