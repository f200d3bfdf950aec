// Edits the `fields` of one model in the TypeScript builder. Each edit makes the file's nodes stale, so every step
// finds its place anew.
import { constantOf } from '../../../source/constants.js'
import { importName, originalName } from '../../../source/imports.js'
import { append, remove } from '../../../source/lists.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, type Node, type NodeOf } from '../../../source/syntax.js'
import { chainOf, nameOf, optionOf, optionsIn, ownerOf, propertyOf } from '../../../source/values.js'
import { CannotEdit } from '../../orm.js'
import { ADAPTER_MODULE } from '../wire/extension.js'
import { BUILDER_MODULE, callbackAround, fromParameter, helperAt, setMethod } from './builder-syntax.js'
import type { FieldDefault, FieldEdit, SpelledType } from './source.js'
import { BIG_INT_STRING } from './types.js'

const COMPUTED = 'its field is not written as field.column(...) in this file'

/** `helper` is the code for `type`. */
export function typeCode(file: SourceFile, helper: string, { name, options = {} }: SpelledType): string {
  const entries = Object.entries(options).map(
    ([option, value]) => `${option}: ${typeof value === 'string' ? file.quote(value) : value}`,
  )
  return `${helper}.${name}(${entries.length === 0 ? '' : `{ ${entries.join(', ')} }`})`
}

export class BuilderFields {
  constructor(
    private readonly file: SourceFile,
    private readonly model: () => CallNode,
  ) {}

  get #object(): NodeOf<'ObjectExpression'> {
    const object = as(optionOf(optionsIn(this.model()), 'fields'), 'ObjectExpression')
    if (!object) throw new CannotEdit("the model's fields are not written out in it")
    return object
  }

  /** The field's calls, where the model itself spells them out. */
  chain(property: string): Node | undefined {
    return optionOf(this.#object, property)
  }

  set(property: string, edit: FieldEdit): void {
    const { file } = this
    this.spellOut(property)
    const method = (name: string, argument: string | null | undefined): void => {
      if (argument !== undefined) setMethod(file, this.chain(property) as Node, name, argument)
    }
    const generator = (call: string | null | undefined): string | null | undefined =>
      call && `${this.#generators}.${this.#inFileQuotes(call)}`

    if (edit.type) {
      const code = this.#typeCode(edit.type)
      file.replace(chainOf(this.chain(property))[0]?.arguments[0] as Node, code)
    }
    if (edit.optional !== undefined) method('optional', edit.optional ? '' : null)
    method('default', edit.default && this.#defaultCode(edit.default))
    method('onCreate', generator(edit.onCreate))
    method('onUpdate', generator(edit.onUpdate))
    if (edit.column === undefined) return
    const stage = chainOf(this.chain(property)).findLast(({ callee }) => nameOf(callee) === 'sql')
    const named = optionOf(optionsIn(stage), 'column')
    if (named) file.replace(named, file.quote(edit.column ?? property))
    else method('column', edit.column && file.quote(edit.column))
  }

  add(property: string, { type, ...rest }: FieldEdit & { readonly type: SpelledType }): void {
    const code = `${helperAt(this.file, this.#object, 'field')}.column(${this.#typeCode(type)})`
    append(this.file, this.#object, `${property}: ${code}`)
    this.set(property, rest)
  }

  remove(property: string): void {
    const own = propertyOf(this.#object, property)
    if (!own) throw new CannotEdit(`${property} is not written out in the model`)
    remove(this.file, own)
  }

  /** Copies a field that comes from a constant or a spread into the model, as other models may share it. */
  spellOut(property: string): void {
    const { file } = this
    if (!this.chain(property)) {
      const spreads = this.#object.properties.flatMap((each) => as(each, 'SpreadElement') ?? [])
      const shared = spreads
        .flatMap(({ argument }) => optionOf(constantOf(file, argument), property) ?? [])
        .at(-1)
      if (!shared) throw new CannotEdit(COMPUTED)
      append(file, this.#object, `${property}: ${file.textOf(shared)}`)
    }
    const copied = new Set<string | undefined>()
    for (;;) {
      const own = propertyOf(this.#object, property) as NodeOf<'ObjectProperty'>
      const [first] = chainOf(own.value)
      const root = first ? ownerOf(first.callee) : own.value
      if (first && root && originalName(file, root) === 'field' && nameOf(first.callee) === 'column') return
      const constant = constantOf(file, root)
      if (!root || !constant || constant === root || copied.has(nameOf(root))) throw new CannotEdit(COMPUTED)
      copied.add(nameOf(root))
      file.replace(root, (own.shorthand ? `${property}: ` : '') + file.textOf(constant))
    }
  }

  /** Only the helpers of a callback have what an extension adds. Elsewhere the adapter exports that. */
  get #callback(): Node | undefined {
    return callbackAround(this.file, this.#object)
  }

  get #generators(): string {
    const { file } = this
    return this.#callback
      ? fromParameter(file, this.#callback, 'gen')
      : importName(file, ADAPTER_MODULE, 'keywrightGen')
  }

  #typeCode(type: SpelledType): string {
    const { file } = this
    if (type !== BIG_INT_STRING) return typeCode(file, helperAt(file, this.#object, 'type'), type)
    if (!this.#callback) return importName(file, ADAPTER_MODULE, 'bigIntStringColumn')
    return typeCode(file, fromParameter(file, this.#callback, 'type'), type)
  }

  #defaultCode(value: FieldDefault): string {
    if ('literal' in value) return value.isBigInt ? `${value.literal}n` : this.#inFileQuotes(value.literal)
    return `${importName(this.file, BUILDER_MODULE, 'sql')}\`${value.sql.replace(/[\\`]|\$\{/g, '\\$&')}\``
  }

  #inFileQuotes(code: string): string {
    return code.replace(/"(?:[^"\\]|\\.)*"/g, (string) => this.file.quote(JSON.parse(string)))
  }
}
