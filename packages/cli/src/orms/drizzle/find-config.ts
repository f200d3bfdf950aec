import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { filesUnder } from '../../project/files.js'
import { type Project, pathsInScripts } from '../../project/project.js'
import { readText } from '../../project/read-text.js'

export const USUAL_CONFIGS: readonly string[] = ['ts', 'js', 'json'].map(
  (ending) => `drizzle.config.${ending}`,
)

const IN_SCRIPT = /drizzle-kit\b[^&|;]*?\s--config[\s=]+["']?([^\s"']+)/g
const CONFIG_NAME = /(config|drizzle).*\.[cm]?[jt]s$/

/** The file that drizzle-kit takes by itself, else those that scripts name, else all that look like one. */
export function configFiles(project: Project): string[] {
  const usual = USUAL_CONFIGS.map((name) => join(project.root, name)).find(existsSync)
  if (usual !== undefined) return [usual]
  const scripted = pathsInScripts(project, IN_SCRIPT)
  if (scripted.length > 0) return scripted
  return filesUnder(project.root, /\.[cm]?[jt]s$/).filter(
    (path) => CONFIG_NAME.test(path.slice(project.root.length)) && isConfig(readText(path)),
  )
}

function isConfig(text: string): boolean {
  const hasSettings = /\bdialect\s*:/.test(text) && /\b(out|dbCredentials)\s*:/.test(text)
  return (
    /\bexport default\b|\bmodule\.exports\b/.test(text) && (hasSettings || /['"]drizzle-kit['"]/.test(text))
  )
}
