import { label } from '../catalog/lookup.js'
import type { Place } from '../catalog/model.js'

/** The `table` and `column` of a finding. */
export function about({ table, column }: Place): { table: string; column: string } {
  return { table: label(table), column: column.name }
}

/** As in `1,500,000`. */
export function grouped(count: bigint | number): string {
  return count.toLocaleString('en-US')
}
