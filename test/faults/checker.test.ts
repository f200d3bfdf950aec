import { describe, expect, it } from 'vitest'
import { check, kindsOf } from './checker.ts'
import type { Event, Stored } from './history.ts'

/** The update `lost-reply` and the row `2` were stored without being acknowledged, which is allowed. */
const sound = (): { history: Event[]; stored: Stored } => ({
  history: [
    { type: 'key', entity: 'Hilo', key: '1' },
    { type: 'key', entity: 'Hilo', key: '2' },
    { type: 'key', entity: 'Pool', key: '1' },
    { type: 'row', entity: 'Hilo', key: '1', token: 'a' },
    { type: 'update', doc: 1, version: 2, token: 'b' },
    { type: 'refusal', doc: 1, token: 'c' },
    { type: 'error', operation: 'modify', message: 'Connection terminated' },
    { type: 'update', doc: 1, version: 4, token: 'd' },
    { type: 'revision', key: '7', version: 1, token: 'e' },
    { type: 'mapping', map: 'feed', id: 'x', key: '7', created: true },
    { type: 'mapping', map: 'feed', id: 'x', key: '7', created: false },
    { type: 'mapping', map: 'other', id: 'x', key: '8', created: true },
  ],
  stored: {
    rows: [
      { entity: 'Hilo', key: '1', token: 'a' },
      { entity: 'Hilo', key: '2', token: 'z' },
    ],
    docs: [{ doc: 1, version: 4, tokens: ['b', 'lost-reply', 'd'] }],
    revisions: [{ key: '7', version: 1, token: 'e' }],
    mappings: [
      { map: 'feed', id: 'x', key: '7' },
      { map: 'other', id: 'x', key: '8' },
    ],
  },
})

type Damage = (history: Event[], stored: Stored) => unknown

const cases: [string, string, Damage][] = [
  ['repeated key', 'a key that no row got', (h) => h.push({ type: 'key', entity: 'Pool', key: '1' })],
  ['repeated key', 'a key that the database refused', (h) => h.push({ type: 'clash', entity: 'Hilo' })],
  ['lost row', 'a missing row', (_, s) => s.rows.shift()],
  ['lost row', 'an overwritten row', (_, s) => Object.assign(s.rows[0]!, { token: 'y' })],
  ['lost update', 'two winners', (h) => h.push({ type: 'update', doc: 1, version: 2, token: 'y' })],
  ['lost update', 'a missing document', (_, s) => s.docs.pop()],
  ['lost update', 'a replaced revision', (_, s) => Object.assign(s.revisions[0]!, { token: 'y' })],
  [
    'update applied twice',
    'a lost reply that was retried',
    (_, s) => Object.assign(s.docs[0]!, { version: 5, tokens: ['b', 'lost-reply', 'd', 'lost-reply'] }),
  ],
  ['update applied twice', 'a revision', (_, s) => s.revisions.push({ key: '7', version: 2, token: 'e' })],
  ['refused update applied', 'a log', (h) => h.push({ type: 'refusal', doc: 1, token: 'lost-reply' })],
  ['wrong version', 'a write that did not raise it', (_, s) => s.docs[0]!.tokens.push('y')],
  ['wrong version', 'a reply', (h) => h.push({ type: 'update', doc: 1, version: 9, token: 'lost-reply' })],
  ['wrong version', 'a gap', (_, s) => s.revisions.push({ key: '7', version: 3, token: 'y' })],
  [
    'two keys for one id',
    'two replies',
    (h) => h.push({ type: 'mapping', map: 'feed', id: 'x', key: '9', created: false }),
  ],
  ['two keys for one id', 'a reply and the table', (_, s) => Object.assign(s.mappings[0]!, { key: '9' })],
  ['one key for two ids', 'the table', (_, s) => s.mappings.push({ map: 'feed', id: 'y', key: '7' })],
  [
    'created twice',
    'two replies',
    (h) => h.push({ type: 'mapping', map: 'feed', id: 'x', key: '7', created: true }),
  ],
  ['lost mapping', 'the table', (_, s) => s.mappings.pop()],
  ['stale read', 'a miss', (h) => h.push({ type: 'miss', map: 'feed', id: 'x' })],
]

describe('the checker of histories', () => {
  it('passes a sound history, with operations of unknown outcome', () => {
    const { history, stored } = sound()
    expect(check(history, stored)).toEqual([])
  })

  it.each(cases)('finds "%s" in %s', (kind, _, damage) => {
    const { history, stored } = sound()
    damage(history, stored)
    expect(kindsOf(check(history, stored))).toEqual([kind])
  })
})
