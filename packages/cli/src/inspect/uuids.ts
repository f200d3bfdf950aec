import { typeid, ulid, uuidv4, uuidv6, uuidv7, uuidv8 } from '@keywright/core'
import { type FieldSizes, type Reading, splitBits } from './reading.js'

/** The three stretches of a UUID around its version and variant. */
function around(first: FieldSizes, second: string, third: FieldSizes): FieldSizes {
  return [...first, ['version', 4], [second, 12], ['variant', 2], ...third]
}

const CLOCK: FieldSizes = Object.entries({ 'clock sequence': 14, node: 48 })
const COUNTED: FieldSizes = Object.entries({ counter: 14, random: 48 })
const opaque = (name: string): FieldSizes => around([[name, 48]], name, [[name, 62]])

const LAYOUTS: Readonly<Record<string, FieldSizes>> = {
  1: around(Object.entries({ 'time (low)': 32, 'time (middle)': 16 }), 'time (high)', CLOCK),
  3: opaque('MD5 hash'),
  4: opaque('random'),
  5: opaque('SHA-1 hash'),
  6: around([['time (high)', 48]], 'time (low)', CLOCK),
  7: around([['time', 48]], 'counter', COUNTED),
  8: around([['time', 48]], 'node', COUNTED),
}

const digitsOf = (uuid: string): string => uuid.replaceAll('-', '')
const numberOf = (uuid: string): bigint => BigInt(`0x${digitsOf(uuid)}`)

/** Also takes a UUID as other tools print it: in braces, as a URN, or as the digits of a `binary(16)`. */
export function readUuid(input: string): Reading[] {
  const bare = input.replace(/^(?:urn:uuid:|0x|\\x)|^\{|\}$/gi, '')
  const text = uuidv4().parse(bare.replace(/^(\w{8})(\w{4})(\w{4})(\w{4})(\w{12})$/, '$1-$2-$3-$4-$5'))
  const version = /[89ab]/.test(text.charAt(19)) ? text.charAt(14) : ''
  const sizes = LAYOUTS[version]
  if (!sizes) return [{ format: 'uuid', text, layout: [], note: 'It has no version that holds a time.' }]
  const reading = { format: `uuidv${version}`, text, layout: splitBits(numberOf(text), sizes) }
  if (version === '1') return [{ ...reading, ...uuidv6().inspect(asVersion6(text)) }]
  if (version === '6') return [{ ...reading, ...uuidv6().inspect(text) }]
  if (version === '7') {
    return [
      { ...reading, ...uuidv7().inspect(text), note: 'Other libraries may fill the counter at random.' },
    ]
  }
  if (version === '4') return [{ ...reading, note: 'It is random, and holds no time.' }]
  const hashed = { format: 'derivedUuid', note: 'It is the hash of a name, and holds no time.' }
  if (version === '3') return [{ ...reading, note: hashed.note }]
  if (version === '5') return [{ ...reading, ...hashed, variant: 'version 5' }]
  return [
    { ...reading, ...uuidv8({ node: 0 }).inspect(text), note: 'Version 8 leaves the layout to its maker.' },
    { text, ...hashed, variant: 'version 8', layout: splitBits(numberOf(text), opaque('SHA-256 hash')) },
  ]
}

/** Version 6 is version 1 with the parts of its time in sorting order. */
function asVersion6(uuid: string): string {
  const time = uuid.slice(15, 18) + uuid.slice(9, 13) + uuid.slice(0, 8)
  return `${time.slice(0, 8)}-${time.slice(8, 12)}-6${time.slice(12)}${uuid.slice(18)}`
}

export function readUlid(input: string): Reading[] {
  const ids = ulid()
  const text = ids.parse(input)
  const { uuid } = typeid('').inspect(text.toLowerCase())
  const layout = splitBits(numberOf(uuid), Object.entries({ time: 48, random: 80 }))
  return [{ format: 'ulid', text, uuid, ...ids.inspect(text), layout }]
}

export function readTypeId(text: string): Reading[] {
  const { prefix, uuid, time } = typeid(text.slice(0, -26).replace(/_$/, '')).inspect(text)
  const [inner] = readUuid(uuid)
  const reading = { format: 'typeid', text, prefix, uuid, layout: inner?.layout ?? [] }
  if (inner?.format === 'uuidv7') return [{ ...reading, time }]
  return [{ ...reading, note: 'Its UUID is not of version 7, so it tells no time.' }]
}
