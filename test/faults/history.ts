/** What a process was told. An operation that ended in any other way may or may not have happened. */
export type Event =
  /** A key was handed out, whether or not a row got it. */
  | { type: 'key'; entity: string; key: string }
  | { type: 'row'; entity: string; key: string; token: string }
  /** The database refused a key that Keywright had made. */
  | { type: 'clash'; entity: string }
  /** `token` was appended to a document's log, which gave it this version. */
  | { type: 'update'; doc: number; version: number; token: string }
  /** The update was refused as a conflict, which promises that it changed nothing. */
  | { type: 'refusal'; doc: number; token: string }
  | { type: 'revision'; key: string; version: number; token: string }
  | { type: 'mapping'; map: string; id: string; key: string; created: boolean }
  /** `find` did not know an id that the same process had resolved. */
  | { type: 'miss'; map: string; id: string }
  | { type: 'error'; operation: string; message: string }

/** What the database holds at the end. */
export interface Stored {
  rows: { entity: string; key: string; token: string }[]
  docs: { doc: number; version: number; tokens: string[] }[]
  revisions: { key: string; version: number; token: string }[]
  mappings: { map: string; id: string; key: string }[]
}

export const ofType = <Type extends Event['type']>(history: readonly Event[], type: Type) =>
  history.filter((event): event is Extract<Event, { type: Type }> => event.type === type)
