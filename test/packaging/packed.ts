import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { root, runFolder } from '../harness/folders.ts'
import { run } from './project.ts'

export const manifestOf = (folder: string) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))

/** The tarball of the root package, or of the one in `folder`. Each is packed once for all files of a run. */
export async function packed(folder = root): Promise<string> {
  const tarball = join(runFolder(), `${folder === root ? 'keywright' : `keywright-${basename(folder)}`}.tgz`)
  if (existsSync(tarball)) return tarball
  const draft = mkdtempSync(join(runFolder(), 'pack-'))
  // Without scripts, as `prepare` would rewrite the built files under the other tests.
  const name = await run(folder, ['npm', 'pack', '--ignore-scripts', '--silent', '--pack-destination', draft])
  if (!existsSync(tarball)) renameSync(join(draft, name.trim()), tarball)
  rmSync(draft, { recursive: true })
  return tarball
}
