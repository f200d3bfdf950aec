import { expect, it, onTestFinished } from 'vitest'
import { createTables, databaseKinds, orms, resolveSchema } from '../harness/index.ts'
import { generated } from '../harness/orms/prisma-generate.ts'
import { prismaSchema } from '../harness/orms/prisma-schema.ts'
import { isCompatPass, sampled } from '../harness/selection.ts'
import { checksFor } from './contract.ts'
import { compatDeployments, plainDeployments } from './deployments.ts'
import { isWorkerd, load } from './runtimes.ts'
import { onDisk, reachOf, statementsOf } from './site.ts'
import { spec } from './spec.ts'

/** In CI: each driver and each runtime, with one version of Drizzle. */
const SAMPLE =
  /0\.45 with (bun:|Bun.sql|a Worker and D1|Neon over HTTP|Planet|libSQL)|1 with (Bun.sql for [MS]|a Durable|Deno and node|Neon over Web)|Prisma with (Bun|a libSQL)|TypeORM with Deno/

const deployments = sampled(isCompatPass ? compatDeployments : plainDeployments, SAMPLE).filter(
  ({ orm, kind }) => orms.includes(orm) && databaseKinds.includes(kind),
)

for (const deployment of deployments) {
  const { name, runtime, orm, kind, client, standIn, oldDrizzle, lacks = {} } = deployment

  it(`keeps the contract: ${name}`, async () => {
    const database = await createTables(kind, spec)
    onTestFinished(database.drop)
    if (orm === 'prisma') await generated(prismaSchema(resolveSchema(spec), kind))
    const source = `
      import { fixture } from '../harness/orms/${orm}.ts'
      import * as clients from './clients.ts'
      import { runContract } from './run-contract.ts'
      import { runInWorker } from './worker-sql.ts'
      async function main({ reach, deployment, tables }, binding) {
        if (tables) await runInWorker(binding, tables)
        return runContract(fixture, ${client && `clients.${client}`}, { ...reach, binding }, deployment)
      }`
    const call = await load(runtime, source, oldDrizzle)
    const tables = isWorkerd(runtime) && kind === 'sqlite' && (await statementsOf(database))
    const reach =
      runtime === 'deno' && database.file ? await onDisk(database) : await reachOf(database, standIn)
    const outcome = await call({ reach, deployment, tables })
    expect(outcome).toEqual({ failures: {}, passed: Object.keys(checksFor(lacks)).length })
  })
}

if (isCompatPass && orms.includes('prisma')) {
  it("refuses Prisma's adapter for Neon over HTTP, and names the one that keeps the contract", async () => {
    const { keywright } = await generated(prismaSchema(resolveSchema(spec), 'postgres'))
    const { neonConfig } = await import('@neondatabase/serverless' as string)
    const { PrismaNeonHTTP } = await import('@prisma/adapter-neon' as string)
    neonConfig.fetchEndpoint = 'http://127.0.0.1:1/sql'
    const adapter = new PrismaNeonHTTP('postgres://app@127.0.0.1:1/none', {})
    expect(() => keywright(adapter)).toThrow(/no transactions.* new PrismaNeon\(/)
  })
}
