import type { Branded, KeyValue, Strategy } from '@keywright/core'
import type { Handle, OrmTypes } from '@keywright/sql/internal'
import type { AdapterFactory } from './driver/adapter-types.js'

/** What the generator says of one model: unions of field names, and the brand of each branded field. */
export interface ModelShape {
  readonly primaryKey: string
  readonly version: string
  /** The key that `kw.next` makes. */
  readonly key: string
  readonly brands: object
}

type Shapes = { readonly [model: string]: ModelShape }
type Empty = Record<never, never>
type Flat<T> = { [K in keyof T]: T[K] } & {}

/** Prisma keeps a model's types under a symbol of its delegate, where `Prisma.Args` also reads them. */
type TypesOf<Client, Name> = Client extends {
  [_ in Uncapitalize<Name & string>]: { [key: symbol]: { types: infer Types } }
}
  ? Types
  : never

type DataOf<Types, Operation extends string> = Types extends {
  operations: { [_ in Operation]: { args: { data: infer Data } } }
}
  ? Exclude<Data, readonly unknown[]>
  : never

type Brand<Value, Name> = Value extends KeyValue ? Branded<Value, Name & string> : Value

/** Replaces the types of branded fields with those of the row. */
type WithBrands<Data, Row, Brands> = Data extends unknown
  ? { [K in keyof Data]: K extends keyof Brands & keyof Row ? Row[K] : Data[K] }
  : never

type ScalarsOf<Types> = Types extends { payload: { scalars: infer Scalars } } ? Scalars : never

interface Described<Types, Shape extends ModelShape, Row = ScalarsOf<Types>> {
  row: Row
  input: WithBrands<DataOf<Types, 'createMany'>, Row, Shape['brands']>
  changes: WithBrands<DataOf<Types, 'updateMany'>, Row, Shape['brands']>
  locator: Flat<Pick<Row, Shape['primaryKey'] & keyof Row>>
  written: Flat<Pick<Row, (Shape['primaryKey'] | Shape['version']) & keyof Row>>
  key: Row[Shape['key'] & keyof Row]
}

type Member<
  Client,
  S extends Shapes,
  Name,
  Key extends keyof Described<unknown, ModelShape>,
> = Name extends keyof S ? Described<TypesOf<Client, Name>, S[Name]>[Key] : never

export interface PrismaTypes<Client, S extends Shapes> extends OrmTypes {
  readonly entity: keyof S & string
  readonly tx: Extended
  readonly row: Member<Client, S, this['subject'], 'row'>
  readonly input: Member<Client, S, this['subject'], 'input'>
  readonly changes: Member<Client, S, this['subject'], 'changes'>
  readonly locator: Member<Client, S, this['subject'], 'locator'>
  readonly written: Member<Client, S, this['subject'], 'written'>
  readonly key: Member<Client, S, this['subject'], 'key'>
}

/** A Prisma client, or one of its transactions. */
type Extended = { $executeRawUnsafe(query: string): unknown }

/** Brands as a result extension, which exists only for the type checker. */
type BrandedResults<S extends Shapes> = {
  [Name in keyof S & string as keyof S[Name]['brands'] extends never ? never : Uncapitalize<Name>]: {
    [Field in keyof S[Name]['brands']]: () => {
      needs: { [_ in Field]: true }
      compute: () => S[Name]['brands'][Field] extends readonly [infer Value, infer Label]
        ? Brand<Value, Label>
        : never
    }
  }
}

/** The parts that join Keywright to a Prisma client. */
export interface Keys<Adapter, S extends Shapes> {
  /** Give this to `new PrismaClient({ adapter })`. */
  readonly adapter: Pick<Adapter, keyof AdapterFactory & keyof Adapter>
  /** Give this to `$extends`. */
  readonly extension: (client: unknown) => {
    $extends: { extArgs: { result: BrandedResults<S>; model: Empty; query: Empty; client: Empty } }
  }
  /** `client.$extends(keys.extension)`, with the client's own type: that keeps `$on`, and shows no brands. */
  extend<Client extends { $extends: unknown }>(client: Client): Client
  /** The handle. Pass the final client, so that the handle's reads and writes go through all its extensions. */
  bind<Client extends Extended>(client: Client): Handle<PrismaTypes<Client, S>>
}

interface PrismaOptions<Used extends string> {
  /** The strategies that annotations name in `use("name")`. */
  readonly strategies?: { readonly [Name in Used]: Strategy } & { readonly [name: string]: Strategy }
  /** Another adapter for the same database, for when the first cannot open a connection outside its pool. */
  readonly leaseConnection?: AdapterFactory
}

/** The `keywright` function that the generator writes. */
export type Keywright<S extends Shapes, Used extends string = never> = <Adapter extends AdapterFactory>(
  adapter: Adapter,
  ...options: [Used] extends [never]
    ? [options?: PrismaOptions<Used>]
    : [options: PrismaOptions<Used> & Required<Pick<PrismaOptions<Used>, 'strategies'>>]
) => Keys<Adapter, S>
