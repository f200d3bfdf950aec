/** One way to read an id. */
export interface Reading {
  /** The strategy's name, or `uuidv1` and the like for a UUID that Keywright does not make. */
  readonly format: string
  /** The layout of a snowflake. */
  readonly variant?: string | undefined
  /** The canonical spelling. */
  readonly text: string
  /** The stored integer, where the text is not that. */
  readonly key?: bigint
  readonly prefix?: string
  readonly uuid?: string
  readonly time?: Date
  readonly node?: number
  readonly counter?: number
  /** From the highest bits down. Empty where the format has no fields. */
  readonly layout: readonly BitField[]
  readonly note?: string
}

interface BitField {
  readonly name: string
  readonly bits: number
  readonly value: bigint
}

export type FieldSizes = readonly (readonly [name: string, bits: number])[]

/** Cuts a number into fields, from the highest bits down. */
export function splitBits(value: bigint, sizes: FieldSizes): BitField[] {
  let shift = sizes.reduce((sum, [, bits]) => sum + bits, 0)
  return sizes
    .filter(([, bits]) => bits > 0)
    .map(([name, bits]) => {
      shift -= bits
      return { name, bits, value: BigInt.asUintN(bits, value >> BigInt(shift)) }
    })
}
