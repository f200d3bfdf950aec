import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { build } from 'esbuild'
import { describe, expect, it } from 'vitest'
import { cacheFolder, databaseKinds, isServer, root } from '../harness/index.ts'
import { databaseWith } from './lease-rig.ts'

const program = `
  import { dialects, Engine, runAsync } from '@keywright/sql/internal'
  import { hilo, tsid } from 'keywright'
  import { hostOf, modelOf } from './test/sql/lease-host.ts'
  import { connectTo } from './test/harness/databases/database.ts'
  import { DIALECT_OF } from './test/harness/selection.ts'

  const address = JSON.parse(process.env.ADDRESS)
  const entities = [modelOf('timed', { id: tsid() }), modelOf('items', { id: hilo({ blockSize: 2 }) })]
  const openLeaseConnection = async () => {
    const { port, close } = await connectTo(address)
    return { ...port, close }
  }
  const { keys } = new Engine(hostOf({ dialect: dialects[DIALECT_OF[address.kind]], entities, openLeaseConnection }))
  await runAsync(keys.start())
  console.log(String(keys.inHand(entities[1], entities[1].keys[0])))`

describe.each(databaseKinds.filter(isServer))('a process on %s', (kind) => {
  it('ends by itself with a renewal due, a refill in flight and its handle open', async () => {
    const { name, url } = await databaseWith(kind, 'create table items (id bigint)')
    const outfile = join(cacheFolder('workers'), `lease-exit-${kind}.mjs`)
    const stdin = { contents: program, resolveDir: root }
    await build({ stdin, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' })
    const env = { ...process.env, ADDRESS: JSON.stringify({ kind, name, url }) }
    const { stdout } = await promisify(execFile)(process.execPath, [outfile], { env, timeout: 100_000 })
    expect(stdout.trim()).toBe('1')
  })
})
