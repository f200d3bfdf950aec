export interface Batch {
  /** Each id once, in order. */
  readonly distinct: string[]
  /** Where these ids stand in the input: in the same order, and an id's repeats in the input's. */
  readonly places: number[]
}

/** The ids at these places, in one order for all callers, so that two batches never wait for each other's rows. */
export function sortedBatches(ids: readonly string[], places: readonly number[], size: number): Batch[] {
  const idAt = (at: number): string => ids[at] as string
  const batches: Batch[] = []
  let batch: Batch | undefined
  for (const at of places.toSorted((a, b) => (idAt(a) < idAt(b) ? -1 : Number(idAt(a) > idAt(b))))) {
    if (!batch || idAt(at) !== batch.distinct.at(-1)) {
      if (!batch || batch.distinct.length === size) {
        batch = { distinct: [], places: [] }
        batches.push(batch)
      }
      batch.distinct.push(idAt(at))
    }
    batch.places.push(at)
  }
  return batches
}
