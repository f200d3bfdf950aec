/** Text by name, inside one transaction. Reads see the transaction's own writes. */
export interface StoreTransaction {
  get(name: string): Promise<string | undefined>
  /** The values whose names start with `prefix`, in the order of their names. */
  list(prefix: string, limit?: number): Promise<string[]>
  set(name: string, value: string): Promise<void>
  delete(name: string): Promise<void>
}

/** Where a client keeps its keys, rows and queued writes. */
export interface OfflineStore {
  /**
   * Runs `work` as if no other transaction, in any tab or process, ran beside it. Its writes are on disk
   * when the promise resolves, and are dropped if it throws. `work` waits for nothing but its argument, and
   * may be run again.
   */
  transact<T>(mode: 'read' | 'write', work: (tx: StoreTransaction) => Promise<T>): Promise<T>
  /** Calls `listener` after another tab has written. Returns what stops that. */
  watch?(listener: () => void): () => void
  close?(): void | Promise<void>
}
