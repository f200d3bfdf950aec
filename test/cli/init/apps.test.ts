import { join } from 'node:path'
import { tsid } from 'keywright'
import { expect, it } from 'vitest'
import { orms, root } from '../../harness/index.ts'
import { contents, json, node } from '../run.ts'
import { APPS } from './apps.ts'
import { projectOf, withSqlite } from './projects.ts'

it.each(APPS.filter(({ orm }) => orms.includes(orm)))(
  'leaves an app that compiles, starts and leases keys: $name',
  async ({ orm, files, setup }) => {
    const { home } = projectOf(orm, files)
    expect(await json(home, 'init --yes')).toMatchObject({ orm, status: 'written', manual: [] })
    const wired = contents(home)
    expect(await json(home, 'init')).toMatchObject({ status: 'unchanged', edits: [], manual: [] })
    expect(contents(home)).toEqual(wired)

    expect(await node(home, [join(root, 'node_modules/typescript/bin/tsc')])).toMatchObject({
      status: 0,
      stdout: '',
    })
    if (setup !== false) await json(home, 'apply setup --yes')
    expect(await node(home, ['--no-warnings', 'dist/main.js'])).toMatchObject({ status: 0, stderr: '' })
    const rows = withSqlite(join(home, 'app.db'), (database) =>
      database.prepare<[], { id: bigint; body: string }>('select * from notes').safeIntegers().all(),
    )
    expect(rows.map(({ body }) => body)).toEqual(['one'])
    expect(tsid().inspect(rows[0]!.id).time.getUTCFullYear()).toBeGreaterThan(2023)
  },
)
