/** The type `keywright.BigIntString`, for `as: "string"`. Prisma itself reads an `int8` only as a bigint or a number. */
import { KeywrightError } from '@keywright/core'
import { CodecImpl, type DataTypeValue } from '@prisma/orm-framework/components/codec'
import { CastExpr, type ProjectionExpr } from '@prisma/orm-postgres/relational-core/ast'
import { PostgresCodecDescriptor } from '@prisma/orm-target-postgres/target/codec-descriptor'
import { pgInt8 } from '@prisma/orm-target-postgres/target/data-types'

export const INT8_STRING = 'keywright/int8string@1'
const TRAITS = ['equality', 'order'] as const

/** The types of Keywright's codec. The `contract.d.ts` that Prisma emits imports this. */
export type CodecTypes = {
  readonly 'keywright/int8string@1': {
    readonly input: string
    readonly output: string
    readonly traits: 'equality' | 'order'
  }
}

function digitsOf(value: unknown): string {
  if (typeof value === 'string' && /^-?\d+$/.test(value)) return value
  throw new KeywrightError('INVALID_KEY', 'A BigIntString field takes a string of decimal digits.')
}

class Int8StringCodec extends CodecImpl<typeof INT8_STRING, typeof TRAITS, string, string> {
  async toWire(value: string): Promise<string> {
    return digitsOf(value)
  }

  async fromWire(wire: string): Promise<string> {
    return String(wire)
  }

  fromDataTypeValue({ value }: DataTypeValue): string {
    return String(value)
  }

  toDataTypeValue(input: string): DataTypeValue {
    return this.dataTypeValueOf(digitsOf(input))
  }
}

class Int8StringDescriptor extends PostgresCodecDescriptor<void> {
  readonly codecId = INT8_STRING
  readonly dataType = pgInt8.id
  readonly traits = TRAITS
  readonly jsonType = 'number'
  readonly paramsSchema = undefined

  /** Included rows come as JSON, whose numbers would round the key. */
  protected jsonProjection(expression: ProjectionExpr): ProjectionExpr {
    return CastExpr.as(expression, 'text')
  }

  factory(): () => Int8StringCodec {
    return () => new Int8StringCodec(this, pgInt8)
  }
}

export const int8String: PostgresCodecDescriptor<void> = new Int8StringDescriptor()
