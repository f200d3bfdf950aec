import { randomBytes } from 'node:crypto'
import Hashids from 'hashids'
import { identity, type PublicId, publicId, tsid } from 'keywright'
import { compare, type Row } from './harness/measure.ts'

const BATCH = 100

function rows<Key extends number | bigint>(
  kind: string,
  ids: Pick<PublicId<Key, Key>, 'encode' | 'encodeMany'>,
  keys: Key[],
): Row[] {
  const hashids = new Hashids('a salt')
  let at = 0
  const next = (): Key => keys[at++ % BATCH] as Key
  return [
    {
      name: `Public id, ${kind}`,
      target: 1.5,
      ours: async () => () => ids.encode(next()),
      peers: { hashids: async () => () => hashids.encode(next()) },
    },
    {
      name: `Public id, ${kind}, batches of ${BATCH}`,
      target: 8,
      keysPerCall: BATCH,
      ours: async () => () => ids.encodeMany(keys),
      peers: { hashids: async () => () => keys.map((key) => hashids.encode(key)) },
    },
  ]
}

const options = { prefix: 'user', secrets: [randomBytes(32)] }
const tsids = tsid({ node: 5 })

await compare(import.meta.url, [
  ...rows<bigint>('64-bit key', publicId(tsids, options), Array.from({ length: BATCH }, tsids.next)),
  ...rows(
    'int key',
    publicId(identity(), options),
    Array.from({ length: BATCH }, (_, index) => 1_000_000 + index),
  ),
])
