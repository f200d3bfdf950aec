import type { Reporter, TestModule } from 'vitest/node'

/** Ends a run by saying what it left out. With KEYWRIGHT_TEST_NO_SKIP set, that fails the run. */
export class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const lines = [...missingServers(), ...filters(), ...skippedTests(modules)]
    if (lines.length === 0) return
    console.log(`Skipped:\n${lines.map((line) => `  - ${line}\n`).join('')}`)
    if (!process.env.KEYWRIGHT_TEST_NO_SKIP) return
    console.error('KEYWRIGHT_TEST_NO_SKIP is set, so this run fails.')
    process.exitCode = 1
  }
}

function missingServers(): string[] {
  return (process.env.KEYWRIGHT_TEST_MISSING ?? '')
    .split(',')
    .filter(Boolean)
    .map(
      (kind) => `every test on ${kind}: found no URL, no server program and no Docker (see docs/testing.md)`,
    )
}

function filters(): string[] {
  return ['KEYWRIGHT_TEST_ORM', 'KEYWRIGHT_TEST_DB']
    .filter((variable) => process.env[variable])
    .map((variable) => `every target outside ${variable}=${process.env[variable]}`)
}

function skippedTests(modules: readonly TestModule[]): string[] {
  return modules.flatMap((module) => {
    const skipped = [...module.children.allTests('skipped')]
    if (skipped.length === 0) return []
    return `${skipped.length} in ${module.relativeModuleId}, such as "${skipped[0]!.fullName}"`
  })
}
