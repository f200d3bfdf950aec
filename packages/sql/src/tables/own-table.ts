export type OwnColumn = { readonly name: string; readonly nullable?: boolean } & (
  | /** Text of at most `length` bytes, compared byte for byte. */ {
      readonly type: 'bytes'
      readonly length: number
    }
  | { readonly type: 'text' | 'int64' | 'int32' }
)

/** One of Keywright's tables, as data: migrations and each ORM's schema are written from it. */
export interface OwnTable {
  readonly name: `keywright_${string}`
  readonly columns: readonly OwnColumn[]
  readonly primaryKey: readonly string[]
  readonly indexes?: readonly {
    readonly name: string
    readonly columns: readonly string[]
    readonly unique: boolean
  }[]
}
