import { confirmationCode, hilo, KeywrightError, reverseTicks, type Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { layoutOf, readDecimal, readTimed, readTsidText } from './integers.js'
import { readCuid, readCuid2, readNanoid } from './random-text.js'
import type { Reading } from './reading.js'
import { readTypeId, readUlid, readUuid } from './uuids.js'

export interface RatedReading extends Reading {
  /** False where the time lies in the future, or before any of these formats existed. */
  readonly likely: boolean
}

type IdReader = (text: string) => Reading[]

const READERS: readonly IdReader[] = [
  readUuid,
  readUlid,
  readTypeId,
  readTsidText,
  readDecimal,
  readReverseTicks,
  readConfirmationCode,
  readPublicId,
  readCuid,
  readCuid2,
  readNanoid,
]

const DAY_MS = 86_400_000
const EARLIEST_MS = Date.UTC(1990, 0)

/** Every format that an id fits, the likely ones first. With `as`, only that one. Throws `INVALID_KEY`. */
export function recognise(input: string, nowMs: number, as?: Strategy): RatedReading[] {
  // An id is often pasted from JSON or from source code.
  const text = input
    .trim()
    .replace(/^(["'`])(.*)\1,?$/, '$2')
    .replace(/^(\d{14,})n$/, '$1')
  const readings = as ? readAs(as, text) : READERS.flatMap((read) => attempt(read, text))
  if (readings.length === 0) {
    throw new KeywrightError(
      'INVALID_KEY',
      'That is no UUID, ULID, TypeID, CUID, Nano ID, TSID, 64-bit number, reverse-ticks key, confirmation code or public id. Check that it is whole. For a derived key, or a CUID2 or Nano ID with options, name its strategy with --as.',
    )
  }
  return readings
    .map((reading) => {
      const ms = reading.time?.getTime() ?? nowMs
      return { ...reading, likely: as !== undefined || (ms >= EARLIEST_MS && ms <= nowMs + DAY_MS) }
    })
    .toSorted((a, b) => Number(b.likely) - Number(a.likely))
}

function attempt(read: IdReader, text: string): Reading[] {
  try {
    return read(text)
  } catch (error) {
    if (error instanceof KeywrightError) return []
    throw error
  }
}

function readAs(strategy: Strategy, text: string): Reading[] {
  const key = strategy.parse(text)
  const layout = layoutOf(strategy)
  if (layout) return [readTimed(strategy, layout, BigInt(key))]
  const canonical = strategy.format(key)
  if (definitionOf(strategy).column.kind === 'uuid') return readUuid(canonical)
  const own = READERS.flatMap((read) => attempt(read, canonical)).filter(
    ({ format }) => format === strategy.name,
  )
  return own.length > 0 ? own : [{ format: strategy.name, text: canonical, layout: [] }]
}

function readReverseTicks(input: string): Reading[] {
  const ids = reverseTicks()
  const text = ids.parse(input)
  const note = 'The 19 digits count steps of 100 ns left until the year 10000. What follows breaks ties.'
  return [{ format: 'reverseTicks', text, ...ids.inspect(text), layout: [], note }]
}

function readConfirmationCode(input: string): Reading[] {
  // One number in 32 has a matching check character by chance.
  if (/^\d+$/.test(input)) return []
  const codes = confirmationCode(hilo())
  const key = codes.decode(input)
  return [{ format: 'confirmationCode', text: codes.encode(key), key, layout: [] }]
}

function readPublicId(input: string): Reading[] {
  const text = input.toLowerCase()
  const [, prefix] = /^([a-z](?:[a-z_]{0,61}[a-z])?)_[\da-hjkmnp-tv-z]{27,}$/.exec(text) ?? []
  const note =
    'It has the shape of one. It is encrypted: only decode() with the secret can check and read it.'
  return prefix === undefined ? [] : [{ format: 'publicId', text, prefix, layout: [], note }]
}
