// Edits a contract that is written in Prisma's schema language, line by line.
import type { ProjectDraft } from '../../../project/draft.js'
import { sameList } from '../../names.js'
import { CannotEdit } from '../../orm.js'
import { BlockEditor } from '../../prisma/editor/block-editor.js'
import {
  attribute,
  blocksOf,
  fieldsOf,
  listIn,
  type PrismaBlock,
  type PrismaField,
  type PrismaLine,
  withAttribute,
} from '../../prisma/schema/blocks.js'
import { DATABASE } from '../dialects.js'
import type { DomainModel } from '../schema.js'
import {
  declared,
  indexedFields,
  indexLine,
  mapArgument,
  modelText,
  withAlias,
  withArgument,
} from './psl-text.js'
import {
  type ContractSource,
  type FieldEdit,
  type ModelSource,
  OWN_TABLES,
  type RelationEdit,
  type SourceIndex,
} from './source.js'

export function pslSource(draft: ProjectDraft, files: readonly string[]): ContractSource {
  const blocks = (): PrismaBlock[] => files.flatMap((path) => blocksOf(draft, path))
  return {
    model: (model) => new PslModel(draft, blocks, model),
    addModels(models, namespace): void {
      const path = files[0] as string
      const text = draft.read(path) ?? ''
      const plain = models.map(modelText).join('\n')
      const added = namespace ? `namespace ${namespace} {\n${plain.replace(/^(?=.)/gm, '  ')}}\n` : plain
      draft.splice(path, text.trimEnd().length, text.length, `\n\n${OWN_TABLES}\n${added}`)
    },
    // The configuration's extensions apply to the whole schema.
    useExtension: () => undefined,
    finish: () => undefined,
  }
}

class PslModel implements ModelSource {
  constructor(
    private readonly draft: ProjectDraft,
    private readonly blocks: () => PrismaBlock[],
    private readonly model: DomainModel,
  ) {}

  get #block(): PrismaBlock {
    const all = this.blocks()
    const named = all.filter(({ kind, name }) => kind === 'model' && name === this.model.model)
    const block =
      named.length === 1 ? named[0] : named.find((each) => namespaceOf(each, all) === this.model.namespace)
    if (!block) throw new CannotEdit(`the block of the model ${this.model.model} is not found`)
    return block
  }

  get #lines(): BlockEditor {
    return new BlockEditor(this.draft, this.#block)
  }

  setField(property: string, edit: FieldEdit, alike: readonly string[]): void {
    const [block, field] = this.#declarationOf(property, alike)
    new BlockEditor(this.draft, block).replace(field, declared(this.#spelledOut(field, edit), edit))
  }

  /** A field's line without its alias from a `types` block, whose type and attributes other fields may share. */
  #spelledOut({ text, type }: PrismaField, edit: FieldEdit): string {
    const aliases = this.blocks().flatMap(({ kind, lines }) => (kind === 'types' ? lines : []))
    const alias = aliases.find((line) => line.text.split(/\s*=/)[0] === type)
    const isAffected = Object.keys(edit).some((part) => part !== 'column' && part !== 'optional')
    return alias && isAffected ? withAlias(text, alias.text) : text
  }

  /** A field of the model itself, or of a mixin that only the models in `alike` include. */
  #declarationOf(property: string, alike: readonly string[]): [PrismaBlock, PrismaField] {
    const all = this.blocks()
    const mixins = all.filter((each) => each.kind === 'model mixin' && includes(this.#block, each))
    for (const block of [this.#block, ...mixins]) {
      const field = fieldsOf(block).find((each) => each.property === property)
      if (!field) continue
      const others = all.filter(
        (each) => includes(each, block) && ![this.model.model, ...alike].includes(each.name),
      )
      if (block.kind === 'model' || others.length === 0) return [block, field]
      throw new CannotEdit(`${property} is in the mixin ${block.name}, which ${others[0]?.name} includes too`)
    }
    throw new CannotEdit(`the line of the field ${property} is not found`)
  }

  addField(property: string, edit: FieldEdit): void {
    const fields = fieldsOf(this.#block)
    // Its type lines up with that of the first field.
    const width = /^\S+\s*/.exec(fields[0]?.text ?? '')?.[0].length ?? 1
    const last = this.#block.lines.findLast(({ text }) => !text.startsWith('@@'))
    this.#lines.insertAfter(last, declared(`${property.padEnd(width - 1)} Int`, edit))
  }

  removeField(property: string): void {
    const [block, field] = this.#declarationOf(property, [])
    new BlockEditor(this.draft, block).remove(field)
  }

  setPrimaryKey(fields: readonly string[], name: string | undefined): void {
    const marked = fieldsOf(this.#block).find(({ text }) => attribute(text, '@id'))
    const old = this.#block.lines.find(({ text }) => attribute(text, '@@id'))
    if (!marked && !old && this.#block.lines.some(({ text }) => text.startsWith('+')))
      throw new CannotEdit('its primary key is declared in a mixin')
    if (marked) this.#lines.replace(marked, withAttribute(marked.text, '@id', undefined))
    const text = `@@id([${fields.join(', ')}]${mapArgument(name)})`
    if (old) this.#lines.replace(old, text)
    else this.#lines.addAttribute(text)
  }

  setIndex(index: SourceIndex): void {
    const line = this.#lineOf(index)
    const [only, ...more] = index.fields
    if (line?.text.startsWith('@@')) {
      const unnamed = withArgument(line.text, 'name', undefined)
      this.#lines.replace(line, withArgument(unnamed, 'map', index.name && JSON.stringify(index.name)))
    } else if (index.constraint && more.length === 0) {
      const [block, field] = this.#declarationOf(only as string, [])
      const unique = index.name === undefined ? '@unique' : `@unique(map: ${JSON.stringify(index.name)})`
      new BlockEditor(this.draft, block).replace(field, withAttribute(field.text, '@unique', unique))
    } else this.#lines.addAttribute(indexLine(index))
  }

  removeIndex(index: SourceIndex): void {
    const line = this.#lineOf(index)
    if (line?.text.startsWith('@@')) this.#lines.remove(line)
    else if (line) this.#lines.replace(line, withAttribute(line.text, '@unique', undefined))
  }

  #lineOf({ fields, constraint }: SourceIndex): PrismaLine | undefined {
    const isOwnLine = ({ text }: PrismaLine): boolean =>
      attribute(text, constraint ? '@@unique' : '@@index') !== undefined &&
      sameList(indexedFields(text), fields)
    const isOnField = ({ property, text }: PrismaField): boolean =>
      constraint && sameList([property], fields) && attribute(text, '@unique') !== undefined
    return this.#block.lines.find(isOwnLine) ?? fieldsOf(this.#block).find(isOnField)
  }

  changeRelation({ target, before, fields, references, constraint }: RelationEdit): void {
    const field = fieldsOf(this.#block).find(
      ({ type, text }) =>
        type.split('.').at(-1) === target.model &&
        [before, fields].some((list) => sameList(listIn(text, 'fields'), list)),
    )
    // The database may have a foreign key that the contract leaves out.
    if (!field && !constraint) return
    if (!field) throw new CannotEdit('the model has no such relation')
    let relation = attribute(field.text, '@relation') as string
    relation = withArgument(relation, 'fields', `[${fields.join(', ')}]`)
    relation = withArgument(relation, 'references', `[${references.join(', ')}]`)
    if (constraint)
      relation = withArgument(relation, 'map', constraint.name && JSON.stringify(constraint.name))
    relation = withArgument(relation, 'index', 'false')
    this.#lines.replace(field, withAttribute(field.text, '@relation', relation))
  }
}

function includes({ lines }: PrismaBlock, mixin: PrismaBlock): boolean {
  return lines.some(({ text }) => text.startsWith('+') && text.split(/[+.\s]/).at(-1) === mixin.name)
}

function namespaceOf(block: PrismaBlock, all: readonly PrismaBlock[]): string {
  const isAround = ({ kind, path, lines, close }: PrismaBlock): boolean =>
    kind === 'namespace' &&
    path === block.path &&
    (lines[0]?.start ?? close) < block.close &&
    block.close < close
  return all.find(isAround)?.name ?? DATABASE.usualSchema
}
