import type { Reporter, TestModule } from 'vitest/node'
import { describeMissing } from './programs.ts'
import { type ServerKind, words } from './selection.ts'
import { SERVER_PROGRAMS } from './servers/recipes.ts'

/** Ends a run by saying what it left out. With KEYWRIGHT_TEST_NO_SKIP set, that fails the run. */
export class SkipReporter implements Reporter {
  readonly #isQuickRun: boolean

  constructor({ isQuickRun = false } = {}) {
    this.#isQuickRun = isQuickRun
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    if (this.#isQuickRun) console.log('This was the quick run. "npm run test:full" has the whole matrix.')
    const lines = [...missingServers(), ...filters(), ...skippedTests(modules)]
    if (lines.length === 0) return
    console.log(`Skipped:\n${lines.map((line) => `  - ${line}\n`).join('')}`)
    if (!process.env.KEYWRIGHT_TEST_NO_SKIP) return
    console.error('KEYWRIGHT_TEST_NO_SKIP is set, so this run fails.')
    process.exitCode = 1
  }
}

function missingServers(): string[] {
  return (words(process.env.KEYWRIGHT_TEST_MISSING) as ServerKind[]).map(
    (kind) => `every test on ${kind}: found no URL, no Docker, ${describeMissing(SERVER_PROGRAMS[kind])}`,
  )
}

function filters(): string[] {
  return ['KEYWRIGHT_TEST_ORM', 'KEYWRIGHT_TEST_DB']
    .filter((variable) => process.env[variable])
    .map((variable) => `every target outside ${variable}=${process.env[variable]}`)
}

function skippedTests(modules: readonly TestModule[]): string[] {
  return modules.flatMap((module) => {
    const counts = new Map<string, number>()
    let unexplained: string | undefined
    for (const test of module.children.allTests('skipped')) {
      const { missing } = test.meta() as { missing?: string }
      if (!missing) unexplained ??= `such as "${test.fullName}"`
      const reason = missing ? `found ${missing}` : unexplained!
      counts.set(reason, (counts.get(reason) ?? 0) + 1)
    }
    return [...counts].map(([reason, count]) => `${count} in ${module.relativeModuleId}: ${reason}`)
  })
}
