import { type Event, ofType, type Stored } from './history.ts'

interface Violation {
  readonly kind:
    | 'repeated key'
    | 'lost row'
    | 'lost update'
    | 'update applied twice'
    | 'refused update applied'
    | 'wrong version'
    | 'two keys for one id'
    | 'one key for two ids'
    | 'created twice'
    | 'lost mapping'
    | 'stale read'
  readonly at: string
}

/** Everything in a history that the promises rule out, given what the database holds afterwards. */
export function check(history: readonly Event[], stored: Stored): Violation[] {
  return [keys, updates, revisions, mappings].flatMap((rule) => [...rule(history, stored)])
}

export const kindsOf = (violations: readonly Violation[]) =>
  [...new Set(violations.map(({ kind }) => kind))].sort()

function repeated(names: readonly string[]) {
  const seen = new Set<string>()
  return new Set(names.filter((name) => seen.has(name) || !seen.add(name)))
}

function* keys(history: readonly Event[], stored: Stored): Iterable<Violation> {
  const name = ({ entity, key }: { entity: string; key: string }) => `${entity} ${key}`
  for (const at of repeated(ofType(history, 'key').map(name))) yield { kind: 'repeated key', at }
  for (const { entity } of ofType(history, 'clash')) yield { kind: 'repeated key', at: entity }
  const tokens = new Map(stored.rows.map((row) => [name(row), row.token]))
  for (const row of ofType(history, 'row')) {
    if (tokens.get(name(row)) !== row.token) yield { kind: 'lost row', at: name(row) }
  }
}

/**
 * A document starts with an empty log, and at a random version, as its key is a natural one. Each write adds one to
 * both, so a write is as far from the end of the log as its version is from the stored one.
 */
function* updates(history: readonly Event[], stored: Stored): Iterable<Violation> {
  const logs = new Map(stored.docs.map(({ doc, tokens }) => [doc, tokens]))
  const firstVersions = new Map(stored.docs.map(({ doc, version, tokens }) => [doc, version - tokens.length]))
  for (const { doc, version, token } of ofType(history, 'update')) {
    const place = logs.get(doc)?.indexOf(token) ?? -1
    if (place < 0) yield { kind: 'lost update', at: `${doc} ${token}` }
    else if (version !== firstVersions.get(doc)! + place + 1)
      yield { kind: 'wrong version', at: `${doc} ${token}` }
  }
  for (const { doc, token } of ofType(history, 'refusal')) {
    if (logs.get(doc)?.includes(token)) yield { kind: 'refused update applied', at: `${doc} ${token}` }
  }
  for (const { doc, tokens } of stored.docs) {
    for (const token of repeated(tokens)) yield { kind: 'update applied twice', at: `${doc} ${token}` }
  }
}

function* revisions(history: readonly Event[], stored: Stored): Iterable<Violation> {
  const tokens = new Map(stored.revisions.map(({ key, version, token }) => [`${key} ${version}`, token]))
  for (const { key, version, token } of ofType(history, 'revision')) {
    if (tokens.get(`${key} ${version}`) !== token) yield { kind: 'lost update', at: `${key} ${token}` }
  }
  for (const at of repeated([...tokens.values()])) yield { kind: 'update applied twice', at }
  for (const { key, version } of stored.revisions) {
    if (version !== 1 && !tokens.has(`${key} ${version - 1}`)) yield { kind: 'wrong version', at: key }
  }
}

function* mappings(history: readonly Event[], stored: Stored): Iterable<Violation> {
  const told = ofType(history, 'mapping')
  const name = ({ map, id }: { map: string; id: string }) => `${map} ${id}`
  const pairs = [
    ...new Map([...told, ...stored.mappings].map((one) => [`${name(one)} ${one.key}`, one])).values(),
  ]
  for (const at of repeated(pairs.map(name))) yield { kind: 'two keys for one id', at }
  for (const at of repeated(pairs.map(({ map, key }) => `${map} ${key}`)))
    yield { kind: 'one key for two ids', at }
  for (const at of repeated(told.filter(({ created }) => created).map(name)))
    yield { kind: 'created twice', at }
  const kept = new Set(stored.mappings.map(name))
  for (const at of new Set(told.map(name))) if (!kept.has(at)) yield { kind: 'lost mapping', at }
  for (const miss of ofType(history, 'miss')) yield { kind: 'stale read', at: name(miss) }
}
