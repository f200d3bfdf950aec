import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import type { Copy } from '../copies.ts'
import type { OnStep } from './stretch.ts'

const COMMAND: string = fileURLToPath(new URL('../../packages/cli/bin/keywright.js', import.meta.url))
/** An empty folder, so that the command finds no ORM's configuration. */
const NO_PROJECT: string = mkdtempSync(join(tmpdir(), 'keywright-'))
process.on('exit', (): void => rmSync(NO_PROJECT, { recursive: true }))

/** Runs the command, and gives its JSON document. `onStep` hears of each step as it starts. */
export async function keywright(
  { url }: Copy,
  line: string,
  onStep?: OnStep,
): Promise<{ cutOverMs?: number }> {
  const child = spawn(process.execPath, [COMMAND, ...line.split(' '), '--yes', '--json'], {
    cwd: NO_PROJECT,
    env: { ...process.env, DATABASE_URL: url },
  })
  let output = ''
  child.stdout.on('data', (chunk: Buffer): void => {
    output += chunk
  })
  createInterface({ input: child.stderr }).on('line', (text: string): void => {
    if (text.startsWith('[')) onStep?.(text)
  })
  const [status] = await once(child, 'close')
  if (status !== 0) throw new Error(`keywright ${line} failed: ${output}`)
  return JSON.parse(output)
}
