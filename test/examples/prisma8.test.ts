import { execFile } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, it, onTestFinished } from 'vitest'
import { cacheFolder, createDatabase, hasPrisma8, root } from '../harness/index.ts'

const anyKey = (text: string) => text.replace(/list_\w{26}/, 'list_')

if (hasPrisma8) {
  it("prints what the Prisma 8 example's README shows, after the commands that it gives", async () => {
    const folder = mkdtempSync(join(cacheFolder('prisma8'), 'example-'))
    onTestFinished(() => rmSync(folder, { recursive: true }))
    cpSync(join(root, 'examples/prisma8'), folder, {
      recursive: true,
      filter: (path) => !/generated|migrations/.test(path),
    })
    const database = await createDatabase('postgres')
    onTestFinished(database.drop)

    const readme = readFileSync(join(folder, 'README.md'), 'utf8')
    const env = { ...process.env, DO_NOT_TRACK: '1', DATABASE_URL: database.url }
    let printed = ''
    for (const [, command] of readme.matchAll(/^npx tsx (.*)$/gm)) {
      const args = ['--import', 'tsx', ...command!.split(' ')]
      printed = (await promisify(execFile)(process.execPath, args, { cwd: folder, env })).stdout
    }
    expect(anyKey(printed)).toBe(anyKey(/```text\n([^`]*)/.exec(readme)![1]!))
  })
}
