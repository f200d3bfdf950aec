import type { Handle, OrmTypes } from '@keywright/sql/internal'
import type { EntityManager, EntitySchema, EntityTarget, ObjectLiteral, QueryRunner } from 'typeorm'
import type { QueryDeepPartialEntity } from 'typeorm/query-builder/QueryPartialEntity.js'

/** A transaction: the manager that `dataSource.transaction` passes, or a query runner that has started one. */
export type Transaction = EntityManager | QueryRunner

/** A strategy's key as an entity holds it: 64-bit keys are decimal strings, as TypeORM's bigint columns are. */
export type PropertyKeyType<Key> = Key extends number ? number : string

/**
 * Tells the handle's types which properties are the keys, where they are not `id` and `version`:
 * `declare readonly '~keys'?: KeyProperties<'tenantId' | 'code', 'code', 'revision'>`.
 */
export interface KeyProperties<
  Primary extends string,
  Generated extends string = Primary,
  Version extends string = 'version',
> {
  readonly primary?: Primary
  readonly generated?: Generated
  readonly version?: Version
}

type RowOf<Target> =
  Target extends EntitySchema<infer Row>
    ? Row
    : Target extends abstract new (
          ...args: never
        ) => infer Row
      ? Row
      : ObjectLiteral

type DeclaredProperty<Row, Role extends keyof KeyProperties<never>> = Row extends {
  readonly '~keys'?: infer Keys
}
  ? Keys extends { readonly [_ in Role]?: infer Name }
    ? Name & string
    : never
  : never

type PropertyFor<Row, Role extends keyof KeyProperties<never>, Usual> = [
  DeclaredProperty<Row, Role>,
] extends [never]
  ? Usual
  : DeclaredProperty<Row, Role>

/** The named properties for certain, and any others, which may be further parts of the key. */
type RowHaving<Row, Name> = Partial<Row> & Required<Pick<Row, Name & keyof Row>>

/** Beside a plain numeric `id`, the generated key may be a second one of another type. */
type UsualKey<Row> = Row extends { id?: infer Id }
  ? number extends Id
    ? string | number
    : NonNullable<Id>
  : string | number

type GeneratedKey<Row> = [DeclaredProperty<Row, 'generated'>] extends [never]
  ? UsualKey<Row>
  : NonNullable<Row[DeclaredProperty<Row, 'generated'> & keyof Row]>

type Locator<Row> = RowHaving<Row, PropertyFor<Row, 'primary', 'id'>>
type WrittenEntity<Row> = RowHaving<
  Row,
  PropertyFor<Row, 'primary', 'id'> | PropertyFor<Row, 'version', 'version'>
>
type EntityValues<Row> = QueryDeepPartialEntity<Row> | Partial<Row>

export interface TypeOrmTypes extends OrmTypes {
  readonly entity: EntityTarget<ObjectLiteral>
  // Spelled out, so that declaration files need no name of ours for it.
  readonly tx: EntityManager | QueryRunner
  readonly row: RowOf<this['subject']>
  readonly input: EntityValues<RowOf<this['subject']>>
  readonly changes: EntityValues<RowOf<this['subject']>>
  readonly locator: Locator<RowOf<this['subject']>>
  readonly written: WrittenEntity<RowOf<this['subject']>>
  readonly key: GeneratedKey<RowOf<this['subject']>>
}

/** What `keywright(dataSource)` returns. */
export type Keywright = Handle<TypeOrmTypes>
