/** A column of one of Keywright's tables, in types that each dialect turns into its own. */
export type OwnColumn = { readonly name: string; readonly nullable?: boolean } & (
  | /** Text of at most `length` bytes, compared byte for byte. */ {
      readonly type: 'bytes'
      readonly length: number
    }
  | { readonly type: 'text' | 'int64' | 'int32' }
)
