import type { Case } from './harness/case-process.ts'
import { compare, type Row } from './harness/measure.ts'

type Keywright = typeof import('keywright')

function ours(make: (keywright: Keywright) => { next(): unknown }): Case {
  return async () => make(await import('keywright')).next
}

/** Makes each call see a new millisecond, for ours and the peers alike. */
function slowly(load: Case): Case {
  return async () => {
    let now = Date.now()
    Date.now = () => now
    const work = await load()
    return () => {
      now++
      return work()
    }
  }
}

const bursts: Row[] = [
  {
    name: 'UUIDv7',
    target: 3,
    ours: ours((keywright) => keywright.uuidv7()),
    peers: {
      uniku: async () => (await import('uniku/uuid/v7')).uuidv7,
      uuid: async () => (await import('uuid')).v7,
      uuidv7: async () => (await import('uuidv7')).uuidv7,
    },
  },
  {
    name: 'TypeID',
    target: 3,
    ours: ours((keywright) => keywright.typeid('user')),
    peers: {
      uniku: async () => {
        const { typeid } = await import('uniku/typeid')
        return () => typeid('user')
      },
      'typeid-js': async () => {
        const { typeidUnboxed } = await import('typeid-js')
        return () => typeidUnboxed('user')
      },
    },
  },
  {
    name: 'ULID',
    target: 2.5,
    ours: ours((keywright) => keywright.ulid()),
    peers: {
      uniku: async () => (await import('uniku/ulid')).ulid,
      ulid: async () => (await import('ulid')).monotonicFactory(),
    },
  },
  {
    name: 'TSID',
    target: 2,
    ours: ours((keywright) => keywright.tsid({ node: 5 })),
    peers: {
      uniku: async () => (await import('uniku/tsid')).tsid,
      'tsid-ts': async () => {
        const { getTsid } = await import('tsid-ts')
        return () => getTsid().toBigInt()
      },
    },
  },
  {
    // Past 4,096 keys a millisecond ours borrows ticks, at the same cost a key, and the peer repeats ids.
    name: 'Snowflake',
    target: 2,
    ours: ours((keywright) => keywright.snowflake({ node: 5 })),
    peers: {
      '@sapphire/snowflake': async () => {
        const { TwitterSnowflake } = await import('@sapphire/snowflake')
        return () => TwitterSnowflake.generate()
      },
    },
  },
]

const trickles: Row[] = bursts.map((row) => ({
  name: `${row.name}, one key a millisecond`,
  target: 1,
  ours: slowly(row.ours),
  peers: Object.fromEntries(Object.entries(row.peers).map(([name, load]) => [name, slowly(load)])),
}))

await compare(import.meta.url, [...bursts, ...trickles])
