// Edits one model in the TypeScript builder: its keys, indexes and relations here, and its fields in builder-fields.ts.
import { append, remove, setOption } from '../../../source/lists.js'
import { ancestorsOf } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, endOf, type Node, startOf } from '../../../source/syntax.js'
import {
  callsTo,
  chainOf,
  elementsOf,
  hasSpread,
  nameOf,
  optionOf,
  optionsIn,
  ownerOf,
  propertiesOf,
  propertyOf,
  resultOf,
  stringOf,
} from '../../../source/values.js'
import { sameList } from '../../names.js'
import { CannotEdit } from '../../orm.js'
import { DATABASE } from '../dialects.js'
import type { DomainModel } from '../schema.js'
import { BuilderFields } from './builder-fields.js'
import { fieldNames, fromParameter, leadsTo, modelCalls, setMethod, stagesOf } from './builder-syntax.js'
import type { FieldEdit, ModelSource, RelationEdit, SourceIndex, SpelledType } from './source.js'

/** By a stage: what its callback calls the model's fields. */
const FIELDS_IN = { attributes: 'fields', sql: 'cols' } as const
type ModelStage = keyof typeof FIELDS_IN

/** The options of `constraints.index` or `constraints.unique`, as the entries of an object. */
export function indexOptions(file: SourceFile, { unique, constraint, name }: SourceIndex): string[] {
  const named = name === undefined ? [] : [`${constraint ? 'name' : 'map'}: ${file.quote(name)}`]
  return unique && !constraint ? ['unique: true', ...named] : named
}

export class BuilderModel implements ModelSource {
  readonly #file: SourceFile
  readonly #fields: BuilderFields

  constructor(
    private readonly files: readonly SourceFile[],
    private readonly model: DomainModel,
  ) {
    const [file, ...others] = files.filter((each) => callsFor(each, model).length > 0)
    if (!file || others.length > 0 || callsFor(file, model).length > 1)
      throw new CannotEdit(`exactly one model('${model.model}', ...) has to declare it`)
    this.#file = file
    this.#fields = new BuilderFields(file, () => this.#call)
  }

  get #call(): CallNode {
    return callsFor(this.#file, this.model)[0] as CallNode
  }

  setField(property: string, edit: FieldEdit): void {
    this.#fields.set(property, edit)
  }

  addField(property: string, edit: FieldEdit & { readonly type: SpelledType }): void {
    this.#fields.add(property, edit)
  }

  removeField(property: string): void {
    this.#fields.remove(property)
  }

  setPrimaryKey(fields: readonly string[], name: string | undefined): void {
    if (!optionOf(this.#settings('attributes'), 'id')) {
      for (const property of this.model.primaryKey) {
        if (!this.#fields.chain(property) && !fields.includes(property)) continue
        this.#fields.spellOut(property)
        setMethod(this.#file, this.#fields.chain(property) as Node, 'id', null)
      }
    }
    const options = name === undefined ? [] : [`name: ${this.#file.quote(name)}`]
    const code = this.#constraint('attributes', 'id', fields, options)
    setOption(this.#file, this.#settings('attributes') as Node, 'id', code)
  }

  setIndex(index: SourceIndex): void {
    const file = this.#file
    const [only, ...more] = index.fields
    if (index.constraint && more.length === 0) {
      const options = indexOptions(file, index).join()
      this.#fields.spellOut(only as string)
      setMethod(file, this.#fields.chain(only as string) as Node, 'unique', options && `{ ${options} }`)
    } else if (this.#declarationOf(index)) {
      const derived = propertyOf(optionsIn(this.#declarationOf(index)), 'name')
      const name = file.quote(index.name as string)
      if (derived) file.replace(derived, `${index.constraint ? 'name' : 'map'}: ${name}`)
      else setOption(file, this.#declarationOf(index) as Node, index.constraint ? 'name' : 'map', name)
    } else {
      const [stage, list, kind] = placeOf(index)
      const code = this.#constraint(stage, kind, index.fields, indexOptions(file, index))
      const old = optionOf(this.#settings(stage), list)
      if (old && !as(old, 'ArrayExpression')) throw new CannotEdit(`the model's ${list} are not written out`)
      if (old) append(file, as(old, 'ArrayExpression') as Node, code)
      else setOption(file, this.#settings(stage) as Node, list, `[${code}]`)
    }
  }

  removeIndex(index: SourceIndex): void {
    const declaration = this.#declarationOf(index)
    const [only = '', ...more] = index.fields
    if (declaration) remove(this.#file, declaration)
    else if (index.constraint && more.length === 0 && this.#fields.chain(only))
      setMethod(this.#file, this.#fields.chain(only) as Node, 'unique', null)
  }

  #declarationOf(index: SourceIndex): CallNode | undefined {
    const [stage, list] = placeOf(index)
    return elementsOf(optionOf(this.#settings(stage), list))
      .flatMap((each) => as(each, 'CallExpression') ?? [])
      .find((call) => sameList(fieldNames(call.arguments[0]), index.fields))
  }

  /** The builder declares each side of a relation by itself, and its foreign key on one side or apart. */
  changeRelation(edit: RelationEdit): void {
    const hasOwnSide = this.#changeBelongsTo(edit)
    const hasForeignKey = this.#changeForeignKey(edit)
    if (edit.constraint && !hasOwnSide && !hasForeignKey) throw new CannotEdit('its foreign key is not found')
    new BuilderModel(this.files, edit.target).#changeOtherSide(this.model, edit)
  }

  #changeBelongsTo({ target, before, fields, references, constraint }: RelationEdit): boolean {
    const file = this.#file
    const find = (from: readonly string[]): CallNode | undefined =>
      this.#relations(/^belongsTo$/, target).find((call) =>
        sameList(fieldNames(optionOf(optionsIn(call), 'from')), from),
      )
    if (!find(before)) return false
    setOption(file, find(before) as Node, 'to', this.#strings(references))
    setOption(file, find(before) as Node, 'from', this.#strings(fields))
    const foreignKey = (): Node | undefined => {
      const chain = ancestorsOf(file, find(fields) as Node).find(({ type }) => type === 'CallExpression')
      const isOwn = chainOf(chain)[0] === find(fields)
      return isOwn ? as(optionOf(optionsIn(chain), 'fk'), 'ObjectExpression') : undefined
    }
    if (!foreignKey()) return false
    this.#nameForeignKey(foreignKey as () => Node, constraint?.name)
    return true
  }

  #changeForeignKey({ before, fields, references, constraint }: RelationEdit): boolean {
    const file = this.#file
    const find = (from: readonly string[]): CallNode | undefined =>
      elementsOf(optionOf(this.#settings('sql'), 'foreignKeys'))
        .flatMap((each) => as(each, 'CallExpression') ?? [])
        .find((call) => sameList(fieldNames(call.arguments[0]), from))
    const [own, theirs] = find(before)?.arguments ?? []
    if (!own || !theirs) return false
    // Each new entry is spelled as the first old one is: `cols.a`, `User.refs.a` or `constraints.ref('User', 'a')`.
    const like = (list: Node, names: readonly string[]): string => {
      const sample = elementsOf(list)[0] as Node
      const last = as(sample, 'CallExpression')?.arguments.at(-1)
      const spell = (name: string): string =>
        last
          ? `${file.text.slice(startOf(sample), startOf(last))}${file.quote(name)})`
          : file.member(file.textOf(ownerOf(sample) ?? sample), name)
      return `[${names.map(spell).join(', ')}]`
    }
    const [ownCode, theirCode] = [like(own, fields), like(theirs, references)]
    file.replace(theirs, theirCode)
    file.replace(find(before)?.arguments[0] as Node, ownCode)
    this.#nameForeignKey(() => find(fields) as Node, constraint?.name)
    return true
  }

  #nameForeignKey(owner: () => Node, name: string | undefined): void {
    const old = propertyOf(optionsIn(owner()), 'name')
    if (name !== undefined) setOption(this.#file, owner(), 'name', this.#file.quote(name))
    else if (old) remove(this.#file, old)
    setOption(this.#file, owner(), 'index', 'false')
  }

  #changeOtherSide(child: DomainModel, { before, fields }: RelationEdit): void {
    const find = (): CallNode | undefined =>
      this.#relations(/^has(Many|One)$/, child).find((call) =>
        sameList(fieldNames(optionOf(optionsIn(call), 'by')), before),
      )
    for (let call = find(); call; call = find()) setOption(this.#file, call, 'by', this.#strings(fields))
  }

  /** The model's relations of a kind that lead to `other`, which they name or hold. */
  #relations(kind: RegExp, other: DomainModel): CallNode[] {
    const file = this.#file
    const [declared] = callsFor(file, other)
    const owners = [this.#call, ...stagesOf(file, this.#call, 'relations')].flatMap(
      (call) => optionsIn(call) ?? [],
    )
    return owners
      .flatMap((owner) => propertiesOf(owner).flatMap(({ value }) => callsTo(value, kind)))
      .filter(({ arguments: [first] }) => {
        const given = resultOf(first) ?? first
        return nameOf(given) === other.model || (declared !== undefined && leadsTo(file, given, declared))
      })
  }

  #strings(names: readonly string[]): string {
    return `[${names.map((name) => this.#file.quote(name)).join(', ')}]`
  }

  #stage(stage: ModelStage): CallNode | undefined {
    return stagesOf(this.#file, this.#call, stage).at(-1)
  }

  /** The object that a stage is given, or that its callback returns. */
  #settings(stage: ModelStage): Node | undefined {
    const given = this.#stage(stage)?.arguments[0]
    const settings = as(resultOf(given) ?? given, 'ObjectExpression')
    if (given && (!settings || hasSpread(settings)))
      throw new CannotEdit(`the model's ${stage}(...) is not written out`)
    return settings
  }

  /** The code of a constraint. The stage is first made a callback that takes what the code needs. */
  #constraint(
    stage: ModelStage,
    kind: string,
    fields: readonly string[],
    options: readonly string[],
  ): string {
    const file = this.#file
    if (!this.#settings(stage)) file.insert(endOf(this.#call), `.${stage}({})`)
    const given = (): Node => this.#stage(stage)?.arguments[0] as Node
    if (as(given(), 'ObjectExpression'))
      file.splice(startOf(given()), endOf(given()), `() => (${file.textOf(given())})`)
    const owner = fromParameter(file, given(), FIELDS_IN[stage])
    const constraints = fromParameter(file, given(), 'constraints')
    const list = fields.map((name) => file.member(owner, name)).join(', ')
    return `${constraints}.${kind}([${list}]${options.length === 0 ? '' : `, { ${options.join(', ')} }`})`
  }
}

function callsFor(file: SourceFile, { model, namespace }: DomainModel): CallNode[] {
  const calls = modelCalls(file, model)
  const namespaceOf = (call: CallNode): string =>
    stringOf(optionOf(optionsIn(call), 'namespace')) ?? DATABASE.usualSchema
  return calls.length > 1 ? calls.filter((call) => namespaceOf(call) === namespace) : calls
}

function placeOf({ constraint }: SourceIndex): [stage: ModelStage, list: string, kind: string] {
  return constraint ? ['attributes', 'uniques', 'unique'] : ['sql', 'indexes', 'index']
}
