import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { node } from '../cli/run.ts'
import { root } from './folders.ts'
import { needs } from './needs.ts'
import { findProgram, type ProgramName, programNames } from './programs.ts'
import { recipes } from './servers/recipes.ts'

function hide(names: string) {
  vi.stubEnv('KEYWRIGHT_TEST_HIDE', names)
  onTestFinished(() => void vi.unstubAllEnvs())
}

/** A run of its own, which inherits no server, filter or sample from this one. */
async function vitest(hidden: readonly string[], args: string[], env: Record<string, string> = {}) {
  const inherited = Object.keys(process.env).filter((name) => name.startsWith('KEYWRIGHT_TEST_'))
  const command = [join(root, 'node_modules/vitest/vitest.mjs'), 'run', '--maxWorkers=1', ...args]
  const { status, stdout, stderr } = await node(root, command, {
    ...Object.fromEntries(inherited.map((name) => [name, ''])),
    KEYWRIGHT_TEST_HIDE: [...hidden, 'docker'].join(),
    ...env,
  })
  return { status, skipped: stdout.split('Skipped:')[1], printed: stdout + stderr }
}

describe('a hidden program', () => {
  it.each(programNames)('is not found, and is named in the skip: %s', (name) => {
    hide(name)
    expect(findProgram(name)).toBeUndefined()
    expect(needs(name)).toEqual({ skip: true, meta: { missing: expect.stringContaining(`no ${name} (`) } })
  })

  it.each([
    ['initdb', 'postgres'],
    ['postgres', 'postgres'],
    ['mariadbd', 'mariadb'],
    ['mariadb-install-db', 'mariadb'],
    ['mysqld', 'mysql'],
  ] as const)('leaves no way to start its server: %s', (name, kind) => {
    hide(name)
    expect(recipes[kind]()).toBeUndefined()
  })

  it('must be one that the tests know', () => {
    hide('pgbounce')
    expect(() => findProgram('git')).toThrow('KEYWRIGHT_TEST_HIDE holds "pgbounce"')
  })
})

describe('a run that lacks programs', () => {
  it('passes, and names each of them', async () => {
    const { status, skipped, printed } = await vitest(programNames, [
      'test/migrate/doctor/pooler.test.ts',
      'test/offline/browser.test.ts',
      'test/packaging/tarball.test.ts',
      'test/migrate/chinook.test.ts',
    ])
    expect(status, printed).toBe(0)
    const servers: ProgramName[] = ['initdb', 'postgres', 'mariadbd', 'mariadb-install-db', 'mysqld']
    for (const name of [...servers, 'pgbouncer', 'chromium', 'registry', 'tar', 'shared'])
      expect(skipped).toContain(`no ${name} (`)
  })

  it.each([
    ['', 0],
    ['1', 1],
  ])('skips in mid-test, and with KEYWRIGHT_TEST_NO_SKIP=%j exits with %i', async (noSkip, exitCode) => {
    const args = ['--config', 'test/faults/vitest.config.ts', 'galera']
    const { status, skipped, printed } = await vitest(['galera'], args, { KEYWRIGHT_TEST_NO_SKIP: noSkip })
    expect(status, printed).toBe(exitCode)
    expect(skipped).toMatch(/1 in test\/faults\/scenarios\/galera.ts: found no galera \(/)
  })
})
