import { serverUrl } from './databases/server-url.ts'
import { databaseKinds, isServer } from './selection.ts'

export default async function setup() {
  const missing = []
  for (const kind of databaseKinds.filter(isServer)) if (!(await serverUrl(kind))) missing.push(kind)
  process.env.KEYWRIGHT_TEST_MISSING = missing.join(',')
  if (missing.length > 0) console.warn(`Skipped every test on ${missing.join(', ')}: no server was found.`)
}
