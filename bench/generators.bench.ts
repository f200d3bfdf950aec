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

/** Puts the clock forward after each 1,000 keys, so that no burst outgrows a millisecond's 4,096. It is still read. */
function withinLayout(load: Case): Case {
  return async () => {
    const clock = Date.now
    let calls = 0
    let aheadMs = 0
    Date.now = () => clock() + aheadMs
    const work = await load()
    return () => {
      if (++calls % 1000 === 0) aheadMs++
      return work()
    }
  }
}

function paced(row: Row, pace: (load: Case) => Case): Row {
  const peers = Object.fromEntries(Object.entries(row.peers).map(([name, load]) => [name, pace(load)]))
  return { ...row, ours: pace(row.ours), peers }
}

const texts: Row[] = [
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
]

const integers: Row[] = [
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

const trickles: Row[] = [...texts, ...integers].map((row) => ({
  ...paced(row, slowly),
  name: `${row.name}, one key a millisecond`,
  target: 1,
}))

await compare(import.meta.url, [...texts, ...integers.map((row) => paced(row, withinLayout)), ...trickles])
