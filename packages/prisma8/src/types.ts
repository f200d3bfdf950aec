/** The types of `kw`, worked out from the type of the contract. */
import type { Handle, OrmTypes } from '@keywright/sql/internal'
import type { Contract } from '@prisma/orm-postgres/contract/types'
import type { SqlStorage } from '@prisma/orm-postgres/family-contract/types'
import type {
  CreateInput,
  DefaultModelRow,
  RelationNames,
  ScalarUpdateInput,
} from '@prisma/orm-postgres/orm-client'

export type AnyContract = Contract<SqlStorage>

type Plain<T> = { [K in keyof T]: T[K] } & {}
type At<T, Key> = Key extends keyof T ? T[Key] : never
type ModelsIn<C extends AnyContract, Namespace> = At<At<C['domain']['namespaces'], Namespace>, 'models'>

/** One member for each model, with the names that `kw` takes for it. */
type Places<C extends AnyContract> = {
  [Namespace in keyof C['domain']['namespaces'] & string]: {
    [Model in keyof ModelsIn<C, Namespace> & string]: {
      namespace: Namespace
      model: Model
      names: Model | `${Namespace}.${Model}`
    }
  }[keyof ModelsIn<C, Namespace> & string]
}[keyof C['domain']['namespaces'] & string]

/** The fields that a model keeps in these columns. */
type FieldsAt<Storage, Column, Fields = At<Storage, 'fields'>> = {
  [Field in keyof Fields]: At<Fields[Field], 'column'> extends Column ? Field : never
}[keyof Fields]

type TableOf<C extends AnyContract, Namespace, Storage> = At<
  At<At<At<C['storage']['namespaces'], Namespace>, 'entries'>, 'table'>,
  At<Storage, 'table'>
>

/** The columns of a model that have such a generator. */
type Generated<C, Namespace, Storage, ValueGenerator> = At<
  At<
    Extract<
      At<At<At<At<C, 'execution'>, 'mutations'>, 'defaults'>, number>,
      ValueGenerator & { ref: { namespace: Namespace; entry: At<Storage, 'table'> } }
    >,
    'ref'
  >,
  'field'
>

type OrElse<T, Other> = [T] extends [never] ? Other : T

/** A contract that was not emitted does not name its generators in its type, so the usual names stand in. */
interface ModelTypes<
  C extends AnyContract,
  Namespace extends string,
  Model extends string,
  Storage = At<At<ModelsIn<C, Namespace>, Model>, 'storage'>,
  Row = DefaultModelRow<C, Model, Namespace>,
  Primary = FieldsAt<Storage, At<At<At<TableOf<C, Namespace, Storage>, 'primaryKey'>, 'columns'>, number>>,
  Keys = FieldsAt<Storage, Generated<C, Namespace, Storage, { onCreate: { id: `keywright-${string}` } }>>,
  Version = FieldsAt<Storage, Generated<C, Namespace, Storage, { onUpdate: { id: 'keywright-version' } }>>,
> {
  row: Row
  input: Omit<CreateInput<C, Model, Namespace>, RelationNames<C, Model, Namespace>>
  changes: ScalarUpdateInput<C, Model, Namespace>
  locator: Plain<Pick<Row, Primary & keyof Row>>
  written: Plain<Pick<Row, (Primary | OrElse<Version, 'version'>) & keyof Row>>
  key: Row[OrElse<Keys & Primary, OrElse<Keys, Primary>> & keyof Row]
}

type ModelMember<C extends AnyContract, Name, Key, NamedModel = Places<C>> = NamedModel extends {
  namespace: infer Namespace extends string
  model: infer Model extends string
  names: infer Names
}
  ? Name extends Names
    ? At<ModelTypes<C, Namespace, Model>, Key>
    : never
  : never

export interface Prisma8Types<C extends AnyContract> extends OrmTypes {
  readonly entity: At<Places<C>, 'names'>
  /** What `db.transaction` passes to its callback. */
  readonly tx: { readonly orm: object; readonly invalidated: boolean }
  readonly row: ModelMember<C, this['subject'], 'row'>
  readonly input: ModelMember<C, this['subject'], 'input'>
  readonly changes: ModelMember<C, this['subject'], 'changes'>
  readonly locator: ModelMember<C, this['subject'], 'locator'>
  readonly written: ModelMember<C, this['subject'], 'written'>
  readonly key: ModelMember<C, this['subject'], 'key'>
}

/** The handle of a client with this contract. */
export type Keywright<C extends AnyContract> = Handle<Prisma8Types<C>>
