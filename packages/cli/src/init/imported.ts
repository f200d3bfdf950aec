import { dirname, join, sep } from 'node:path'
import { bindingsOf } from '../source/imports.js'
import type { SourceFile } from '../source/source-file.js'
import { requiredBy } from '../source/values.js'

interface Imported {
  /** A name, `default`, or `*` for the whole module. */
  readonly imported: string
  readonly local: string
}

const bare = (path: string): string => path.replaceAll(sep, '/').replace(/(\/index)?(\.[cm]?[jt]s)?\/?$/, '')

/** Whether a module's name in `file` leads to `path`. An alias such as `@/db` is matched by its end. */
function leadsTo(file: SourceFile, module: string, path: string): boolean {
  if (module.startsWith('.')) return bare(join(dirname(file.path), module)) === bare(path)
  const aliased = /^(?:[@~#]\/?|\$|src\/)(.+)/.exec(module)?.[1]
  return aliased !== undefined && bare(path).endsWith(`/${bare(aliased)}`)
}

/** The values that `file` takes from the file at `path`. */
export function importsOf(file: SourceFile, path: string): Imported[] {
  const whole = file
    .findAll('ImportDeclaration')
    .filter(({ source, importKind }) => importKind !== 'type' && leadsTo(file, source.value, path))
    .flatMap(({ specifiers }) => specifiers.filter(({ type }) => type !== 'ImportSpecifier'))
    .map(({ type, local }) => ({
      imported: type === 'ImportDefaultSpecifier' ? 'default' : '*',
      local: local.name,
    }))
  const required = file.findAll('VariableDeclarator').flatMap(({ id, init }) => {
    const module = requiredBy(init)
    return id.type === 'Identifier' && module && leadsTo(file, module, path)
      ? { imported: 'default', local: id.name }
      : []
  })
  return [...bindingsOf(file).filter(({ module }) => leadsTo(file, module, path)), ...whole, ...required]
}
