import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, describe, expect, it } from 'vitest'
import { root } from '../harness/index.ts'
import { bin, inProcess, keywright, node, writeFiles } from './run.ts'

// Outside the repository, so that no .env or package.json is found.
const folder = mkdtempSync(join(tmpdir(), 'keywright-cli-'))
afterAll(() => rmSync(folder, { recursive: true }))

describe('the command line', () => {
  it('prints its version', async () => {
    const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
    expect(await keywright(folder, '--version')).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' })
  })

  it('has help with examples for every command and change', async () => {
    const pages: Record<string, string> = {}
    const commands = ['']
    for (const command of commands) {
      const { status, stdout } = await inProcess(folder, `${command} --help`)
      expect(status).toBe(0)
      pages[command] = stdout
      const list = /^(?:Commands|Changes):\n(.*?)\n\n/ms.exec(stdout)?.[1] ?? ''
      for (const [, name] of list.matchAll(/^ {2}(?!help)([a-z-]+)/gm))
        commands.push(`${command} ${name}`.trim())
    }
    expect(Object.keys(pages)).toEqual(
      expect.arrayContaining(['verify', 'advance', 'generate key-map', 'apply rekey']),
    )
    for (const [command, page] of Object.entries(pages))
      expect(page).toContain(`Examples:\n  keywright ${command}`)
  })

  it.each([
    ['', /Name one of the commands/],
    ['genrate setup', /Did you mean generate\?/],
    ['plan rekye users', /Did you mean rekey\?/],
    ['plan rekey users --to tsid --time-colum at', /Did you mean --time-column\?/],
    ['plan rekey users', /--to <strategy>/],
    ['plan rekey users --to uuid7', /"uuid7" is no strategy. Choose one of .*uuidv7/],
    ['plan rekey users --all --to tsid', /either tables or --all/],
    ['plan rekey users --to uuidv8', /node number of the process .* a migration or a schema has none/],
    ['plan rekey users --to tsid({node:1})', /every replica would share it/],
    ['generate setup', /No ORM is found/],
    ['generate setup --orm sql --out=', /Name a folder/],
    ['plan add-version users --version rev', /unknown option '--version'/],
    ['apply setup --yes --url file::memory:', /Name a file/],
    ['advance --keys many', /whole number/],
    ['status', /Pass --url .*, or set DATABASE_URL/],
    ['status --ulr=postgres://me:hunter2@db/app', /unknown option '--ulr=postgres:\/\/me:\*\*\*@/],
    ['status --url postgress://me:hunter2@db/app', /must start with postgres:/],
  ])('exits 2 for "keywright %s", with a message and no stack trace', async (args, message) => {
    const { status, stdout, stderr } = await inProcess(folder, `${args} --json`)
    expect(status).toBe(2)
    expect(stderr).toMatch(message)
    expect(JSON.parse(stdout)).toEqual({
      error: { code: 'INVALID_OPTION', message: expect.stringMatching(message) },
    })
    expect(stdout + stderr).not.toMatch(/^\s+at |hunter2/m)
  })

  it('inspects an id as a strategy that is copied with its node', async () => {
    const { stdout } = await inProcess(folder, 'inspect 0AWE5HZP3SKTK --as tsid({node:5}) --json')
    expect(JSON.parse(stdout)).toMatchObject({ readings: [{ format: 'tsid' }] })
  })

  it('uses colour only on a terminal, and not under NO_COLOR', async () => {
    writeFiles(folder, { 'terminal.cjs': 'process.stdout.isTTY = true' })
    const isColoured = async (flags: string[], NO_COLOR: string) => {
      const command = [...flags, bin, 'plan', 'setup', '--url', 'file:new.db']
      const { stdout } = await node(folder, command, { NO_COLOR, TERM: 'xterm', CI: '1' })
      expect(stdout).toContain('Steps')
      return stdout.includes('\x1b[')
    }
    const terminal = ['--require=./terminal.cjs']
    expect([
      await isColoured(terminal, ''),
      await isColoured(terminal, '1'),
      await isColoured([], ''),
    ]).toEqual([true, false, false])
  })
})
