import { readFileSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { parseExpression } from '@babel/parser'
import { resolveModule } from '../project/modules.js'
import { foldersUp, type Project } from '../project/project.js'
import type { SourceFile } from '../source/source-file.js'
import type { Node } from '../source/syntax.js'
import { booleanOf, elementsOf, optionOf, stringOf } from '../source/values.js'

/** Whether a file may use `await` outside a function. In doubt it may not. */
export function allowsTopLevelAwait(project: Project, file: SourceFile): boolean {
  if (/\.c[jt]s$/.test(file.path) || !(project.isModule || /\.m[jt]s$/.test(file.path))) return false
  const settings = settingsFor(project, file)
  if (settings.length === 0) return true
  const module = stringOf(settingOf(settings, 'module')) ?? ''
  const target = stringOf(settingOf(settings, 'target')) ?? (/^node/i.test(module) ? 'es2022' : 'es5')
  return /^(node\w+|es202[2-9]|esnext|preserve)$/i.test(module) && !/^es([356]|201[56])$/i.test(target)
}

/** Whether the compiler writes the types of the file's exports, and so must be able to name them. */
export function emitsDeclarations(project: Project, file: SourceFile): boolean {
  const settings = settingsFor(project, file)
  return ['declaration', 'composite'].some((name) => booleanOf(settingOf(settings, name)))
}

const isFile = (path: string | undefined): path is string =>
  path !== undefined && statSync(path, { throwIfNoEntry: false })?.isFile() === true

function settingOf(settings: readonly Node[], name: string): Node | undefined {
  return settings.map((each) => optionOf(optionOf(each, 'compilerOptions'), name)).find(Boolean)
}

/** The nearest tsconfig.json and those that it extends, the one that counts most first. */
function settingsFor(project: Project, file: SourceFile): Node[] {
  const read = (path: string | undefined, seen: readonly string[]): Node[] => {
    if (path === undefined || seen.includes(path)) return []
    const settings = parseSettings(path)
    const bases = elementsOf(optionOf(settings, 'extends')).map((entry) => {
      const name = stringOf(entry) ?? ''
      return [name, `${name}.json`, `${name}/tsconfig.json`]
        .map((id) => (id.startsWith('.') ? resolve(dirname(path), id) : resolveModule(project, id)))
        .find(isFile)
    })
    return [settings, ...bases.reverse().flatMap((base) => read(base, [...seen, path]))]
  }
  const places = file.isTypeScript ? foldersUp(dirname(file.path)) : []
  return read(places.map((folder) => join(folder, 'tsconfig.json')).find(isFile), [])
}

/** The file may hold comments and trailing commas. One that cannot be read sets nothing. */
function parseSettings(path: string): Node {
  try {
    return parseExpression(readFileSync(path, 'utf8'))
  } catch {
    return { type: 'Unreadable' }
  }
}
