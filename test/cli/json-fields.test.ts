import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { root } from '../harness/folders.ts'
import { databaseKinds } from '../harness/index.ts'
import { inProcess, testProject, writeFiles } from './run.ts'
import { openShop } from './shop.ts'

/** What the docs of the first release list. */
const RELEASED: Record<string, string[]> = {
  plan: ['title', 'tree', 'steps', 'rows', 'warnings', 'notes', 'edits', 'manual'],
  generate: ['title', 'orm', 'files', 'warnings', 'notes', 'edits', 'manual'],
  apply: ['outcome', 'verification', 'edits', 'manual'],
  status: ['setUp', 'changes', 'counters', 'nodes'],
  verify: ['ok', 'checks'],
  'Any failure': ['error.code', 'error.message'],
}

/** The table of fields in docs/cli.md, by command. What stands in parentheses are values. */
function documentedFields() {
  const page = readFileSync(join(root, 'docs/cli.md'), 'utf8')
  const table = page.split('| Command | Main fields |\n|---|---|\n')[1]!.split('\n\n')[0]!
  const rows = table.split('\n').map((row) => {
    const [, command, text] = row.replace(/\(.*?\)/g, '').split('|')
    const fields = [...text!.split(/\. /)[0]!.matchAll(/`([\w.]+)`/g)].map(([, field]) => field!)
    return [command!.trim().replaceAll('`', ''), fields] as const
  })
  return Object.fromEntries(rows)
}

describe.each(databaseKinds.filter((kind) => kind === 'postgres'))('--json on %s', (kind) => {
  it('has every field that the docs list, and that those of the first release listed', async () => {
    const database = await openShop(kind)
    const folder = testProject({ '.env': `DATABASE_URL=${database.url}\n` })
    const documented = documentedFields()
    const seen = new Set<string>()
    const run = async (args: string, row = args.split(' ')[0]!, cwd = folder) => {
      const document = JSON.parse((await inProcess(cwd, `${args} --json`)).stdout)
      const fieldAt = (path: string) => path.split('.').reduce((value, name) => value?.[name], document)
      const wanted = [...(documented[row] ?? []), ...(RELEASED[row] ?? [])]
      expect({ args, missing: wanted.filter((path) => fieldAt(path) === undefined) }).toEqual({
        args,
        missing: [],
      })
      seen.add(row)
      return document
    }

    await run('plan rekey users --to uuidv7')
    await run('generate widen orders --orm sql')
    expect(await run('apply widen orders --yes')).toMatchObject({ verification: { ok: true } })
    await run('plan rekey users --to uuidv7 --online')
    const ready = await run('apply rekey users --to uuidv7 --online --yes')
    expect(ready.verification).toMatchObject({
      ok: true,
      checks: [
        { kind: 'rows', table: 'users' },
        { kind: 'rows', table: 'orders' },
      ],
    })
    const finished = await run('finish --yes')
    expect(finished.verification.checks).toContainEqual(
      expect.objectContaining({ kind: 'links', table: 'orders', before: 3, after: 3 }),
    )
    for (const args of ['status', 'verify', 'doctor', 'inspect 0AWE5HZP3SKTK']) await run(args)
    await database.exec('create table audit (order_id bigint); insert into audit values (1), (2)')
    await run('apply rekey orders --to tsid --yes', 'Any failure')

    const app = testProject({ '.env': `DATABASE_URL=${database.url}\n` }, ['drizzle-orm', 'keywright', 'pg'])
    writeFiles(app, { 'db.ts': 'export {}' })
    await run('init --dry-run', 'init', app)
    expect(Object.keys(documented).filter((row) => !seen.has(row))).toEqual([])
  })
})
