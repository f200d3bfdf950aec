import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { resolveModule } from '../../../project/modules.js'
import { redact } from '../../../terminal/redact.js'
import { refusal } from '../../../terminal/refusal.js'
import type { ManualEdit, OrmContext } from '../../orm.js'
import { runTool } from '../../run-tool.js'
import { invalidSchema } from '../../validation.js'
import { DIALECTS } from '../dialects.js'

const LINES_SHOWN = 30

/**
 * Runs the project's own `prisma validate` on a copy of the edited files. Away from the project it loads no
 * configuration, so it needs neither the project's environment nor a database.
 */
export async function validateSchema(
  { project, draft, catalog }: OrmContext,
  files: readonly string[],
  manual: readonly ManualEdit[],
): Promise<void> {
  const bin = resolveModule(project, 'prisma/build/index.js')
  if (bin === undefined)
    throw refusal('prisma is not installed, and has to check the edited schema. Install it first.')
  const stage = mkdtempSync(join(tmpdir(), 'keywright-'))
  const close = (): void => rmSync(stage, { recursive: true, force: true })
  draft.onRevert(close)
  try {
    const texts = files.map((path) => draft.read(path) ?? '')
    for (const [at, path] of files.entries()) {
      const copy = join(stage, 'schema', String(at), basename(path))
      mkdirSync(dirname(copy), { recursive: true })
      writeFileSync(copy, texts[at] ?? '')
    }
    const env = environmentFor(texts, DIALECTS[catalog.dialect].unusedUrl)
    const { failure } = await runTool([bin, 'validate', '--schema', 'schema'], { cwd: stage, env })
    if (failure === undefined) return
    const lines = failure.split('\n').filter((line) => line.trim() !== '')
    const said = lines.slice(0, LINES_SHOWN).join('\n')
    throw invalidSchema('prisma validate', redact(said.replace(/schema[\\/]\d+[\\/]/g, '')), manual)
  } finally {
    close()
  }
}

function environmentFor(texts: readonly string[], url: string): NodeJS.ProcessEnv {
  // Prisma 6 wants a URL in each variable that the schema reads. It connects to none of them.
  const read = texts.flatMap((text) => [...text.matchAll(/(?:\burl|Url)\s*=\s*env\(\s*"([^"]+)"/g)])
  return {
    ...process.env,
    ...Object.fromEntries(read.map(([, name]) => [name, url])),
    CHECKPOINT_DISABLE: '1',
    // Validation is WebAssembly. Any file that exists keeps Prisma from downloading the engines that it lacks.
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
    PRISMA_QUERY_ENGINE_LIBRARY: process.execPath,
  }
}
