import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { need } from '../harness/needs.ts'

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

/** A browser with a profile of its own on disk. */
export async function openProfile() {
  const folder = mkdtempSync(join(tmpdir(), 'keywright-profile-'))
  const launch = async () => {
    const context = await chromium.launchPersistentContext(folder, {
      executablePath: need('chromium'),
      args: FLAGS,
      timeout: 0,
    })
    // The test's own limit applies.
    context.setDefaultTimeout(0)
    return context
  }
  const profile = {
    context: await launch(),
    async restart() {
      await profile.context.close()
      profile.context = await launch()
    },
    async remove() {
      await profile.context.close()
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
  return profile
}

export type Profile = Awaited<ReturnType<typeof openProfile>>
