import { definitionOf } from '@keywright/core/internal'
import type { Column, EntitySpec, SchemaSpec, TargetInfo } from '../harness/index.ts'

/** One entity for each strategy, by the entity's name. */
export const STRATEGIES = {
  Uuid4: 'uuidv4()',
  Uuid6: 'uuidv6()',
  Uuid7: 'uuidv7()',
  Uuid8: 'uuidv8({ node: 1 })',
  Ulid: 'ulid()',
  Typeid: 'typeid("user")',
  Ticks: 'reverseTicks()',
  Tsid: 'tsid({ node: 1 })',
  TsidText: 'tsid({ node: 1, as: "string" })',
  Twitter: 'snowflake({ node: 1 })',
  Discord: 'snowflake({ layout: "discord", node: 1 })',
  Instagram: 'snowflake({ layout: "instagram", node: 1 })',
  Sonyflake: 'snowflake({ layout: "sonyflake", node: 1 })',
  OwnLayout:
    'snowflake({ layout: { epochMs: 1.6e12, fields: [["time", 42], ["host", 8], ["sequence", 13]] }, node: 1 })',
  Flake: 'flake53({ node: 1 })',
  Custom: 'custom({ next: () => "c-" + crypto.randomUUID(), parse: String, column: "varchar(40)" })',
  Identity: 'identity()',
  LeasedTsid: 'tsid()',
  LeasedSnowflake: 'snowflake()',
  LeasedFlake: 'flake53()',
  Hilo: 'hilo({ blockSize: 500 })',
  HiloNumber: 'hilo({ blockSize: 500, as: "number" })',
  Partitioned: 'partitioned({ size: 1000 })',
  Pooled: 'pooled({ size: 500 })',
  Derived: 'derived("{name}-key")',
}

const owned = (columns: EntitySpec['columns'], rest?: Partial<EntitySpec>): EntitySpec => ({
  columns: { ...columns, ownerId: { kind: 'keyRef', strategy: STRATEGIES.Tsid }, name: { kind: 'text' } },
  parent: { entity: 'Owner', properties: ['ownerId'] },
  ...rest,
})

export const keysSpec: SchemaSpec = {
  Owner: { columns: { id: { kind: 'key', strategy: STRATEGIES.Tsid }, name: { kind: 'text' } } },
  ...Object.fromEntries(
    Object.entries(STRATEGIES).map(([name, strategy]) => [name, owned({ id: { kind: 'key', strategy } })]),
  ),
  Pair: owned(
    { app: { kind: 'key', strategy: 'appId()' }, id: { kind: 'key', strategy: 'localId()' } },
    { primaryKey: ['app', 'id'] },
  ),
  Hybrid: owned({ id: { kind: 'serial' }, publicId: { kind: 'key', strategy: 'uuidv7()', unique: true } }),
  Mapped: owned({ id: { kind: 'key', strategy: 'ulid()', column: 'Mapped Key' } }, { table: 'Mapped Rows' }),
}

/** A key in the ORM's own type: TypeORM holds no bigint. */
export function held({ orm }: TargetInfo, { strategy }: Column, key: unknown): unknown {
  const { valueType } = definitionOf(strategy!)
  const text = String(key)
  if (valueType === 'bigint') return orm === 'typeorm' ? text : BigInt(text)
  return valueType === 'number' ? Number(text) : text
}
