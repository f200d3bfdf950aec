import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { createDatabase, orms, root } from '../harness/index.ts'
import { prismaGenerate } from '../harness/orms/prisma-generate.ts'

async function startExample(): Promise<string> {
  await prismaGenerate(root, 'examples/prisma/prisma/schema.prisma')
  const database = await createDatabase('sqlite')
  onTestFinished(database.drop)
  const server = spawn(process.execPath, ['--import', 'tsx', join(root, 'examples/prisma/src/main.ts')], {
    cwd: root,
    env: { ...process.env, PORT: '0', DATABASE_URL: database.url },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  onTestFinished(() => void server.kill())
  const [output] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')])
  expect(String(output)).toContain('Listening')
  return /http:\S+/.exec(String(output))![0]
}

if (orms.includes('prisma')) {
  it('serves the example, in which one of two edits wins with its items', async () => {
    const origin = await startExample()
    const send = (method: string, path: string, tag?: string | null, item?: string) =>
      fetch(origin + path, {
        method,
        headers: tag ? { 'If-Match': tag } : {},
        body: item && JSON.stringify({ title: 'Trip', items: [item] }),
      })
    const created = await send('POST', '/lists', undefined, 'Tickets')
    const { id }: any = await created.json()
    expect(id).toMatch(/^list_/)
    const [path, tag] = [`/lists/${id}`, created.headers.get('ETag')]

    const items = ['Maps', 'Boots']
    const edits = await Promise.all(items.map((item) => send('PUT', path, tag, item)))
    expect(edits.map(({ status }) => status).sort()).toEqual([200, 412])
    const list = await send('GET', path)
    expect(await list.json()).toMatchObject({
      version: 2,
      items: [{ text: items[edits.findIndex(({ ok }) => ok)] }],
    })

    expect((await send('DELETE', path)).status).toBe(428)
    expect((await send('DELETE', path, list.headers.get('ETag'))).status).toBe(204)
    expect((await send('PUT', path, tag, 'Late')).status).toBe(404)
  })
}
