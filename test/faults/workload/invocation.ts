import { openApp } from '../../harness/app.ts'
import type { Fixture } from '../../harness/fixture.ts'
import { spec } from './spec.ts'
import { Workload } from './workload.ts'

/** A short-lived process: opens the application, runs one round, prints what happened, and ends. */
export async function invoke(fixture: Fixture) {
  const { target, database, writer, doc, killed } = JSON.parse(process.argv[2]!)
  const app = await openApp(fixture, target, database, spec, { poolSize: 1 })
  const workload = new Workload(app, writer, doc)
  await workload.round()
  const report = JSON.stringify({ events: workload.drain(), doc: workload.doc })
  await new Promise((resolve) => process.stdout.write(report, resolve))
  if (killed) process.kill(process.pid, 'SIGKILL')
  await app.close()
}
