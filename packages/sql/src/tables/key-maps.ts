import type { OwnTable } from './own-table.js'

export const MAP_NAME_BYTES = 255
export const EXTERNAL_ID_BYTES = 1024
export const INTERNAL_KEY_BYTES = 1024

/**
 * `internal_key` holds integers in decimal and other keys as they are. `origin` is 1 on the mapping that
 * made the key and null on links to it, so the unique index both stops two external ids from being given
 * one key and serves the reverse look-up. It does not start with `map`, or a planner with old statistics
 * could scan a whole map through it to find one external id.
 */
export const keyMapTable: OwnTable = {
  name: 'keywright_key_maps',
  columns: [
    { name: 'map', type: 'bytes', length: MAP_NAME_BYTES },
    { name: 'external_id', type: 'bytes', length: EXTERNAL_ID_BYTES },
    { name: 'internal_key', type: 'bytes', length: INTERNAL_KEY_BYTES },
    { name: 'origin', type: 'int32', nullable: true },
  ],
  primaryKey: ['map', 'external_id'],
  indexes: [{ name: 'keywright_key_maps_by_key', columns: ['internal_key', 'map', 'origin'], unique: true }],
}
