// The part of a contract test that runs in the runtime under test.
import assert from 'node:assert/strict'
import { type OpenApp, openApp } from '../harness/app.ts'
import type { Fixture, TargetInfo } from '../harness/fixture.ts'
import { resolveSchema } from '../harness/schema.ts'
import type { Reach } from './clients.ts'
import { checksFor } from './contract.ts'
import type { Deployment } from './deployments.ts'
import { narrowSpec, spec } from './spec.ts'

const wide = resolveSchema(spec)
const narrow = resolveSchema(narrowSpec)

export type Connect = (reach: Reach, config: Record<string, unknown>) => Promise<unknown>

/** The failures, by the name of their check, and how many checks passed. */
export async function runContract(
  fixture: Fixture,
  client: Connect | undefined,
  reach: Reach,
  { orm, kind, synchronous = false, lacks = {}, oneClient }: Deployment,
): Promise<{ passed: number; failures: Record<string, string> }> {
  const target: TargetInfo = { name: orm, orm, kind, driver: undefined, synchronous }
  const connect = client && ((config: Record<string, unknown>) => client(reach, config))
  const open = async (schema = lacks.wideIntegers ? narrow : wide): Promise<OpenApp> => {
    const app = await openApp(fixture, target, reach.database, spec, { schema, connect, poolSize: 4 })
    // The fixture's own names a kind of lock, which a Durable Object refuses.
    if (synchronous) app.transaction = async (work) => app.orm.transaction(work)
    return app
  }
  if (lacks.wideIntegers) await assert.rejects(open(wide), { code: 'UNSAFE_NUMBER' })

  const first = await open()
  const apps = [first, oneClient ? first : await open()] as const
  const paths = fixture.paths({ ...target, driver: 'batch' in first.orm ? 'libsql' : undefined })
  const failures: Record<string, string> = {}
  let passed = 0
  for (const [name, check] of Object.entries(checksFor(lacks))) {
    try {
      await check({ apps, paths, lacks })
      passed++
    } catch (error) {
      failures[name] = describe(error)
    }
  }
  for (const app of apps) await app.close()
  return { passed, failures }
}

export function describe(error: any): string {
  const own = `${error.code ?? error.name}: ${String(error.message).slice(0, 400)}`
  return error.cause ? `${own}\ncaused by ${describe(error.cause)}` : own
}
