// Finds the calls with which a file makes its Drizzle databases.
import type { DialectName } from '@keywright/sql/internal'
import { isExported } from '../../../init/statements.js'
import { bindingsOf, originalName } from '../../../source/imports.js'
import { ancestorsOf, constantFor } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, type Node } from '../../../source/syntax.js'
import { nameOf } from '../../../source/values.js'
import { DIALECTS } from '../dialects.js'

const MIGRATOR = /drizzle-orm\/[\w/-]+\/migrator/

/** Without those whose driver is plainly for another dialect than `dialect`. */
export function databasesIn(file: SourceFile, dialect?: DialectName): CallNode[] {
  const bindings = bindingsOf(file)
  const callsOf = (name: string): CallNode[] =>
    file.findAll('CallExpression').filter(({ callee }) => {
      const local = as(callee, 'Identifier')?.name
      const binding = bindings.find((each) => each.local === local)
      // One that `await import()` gives has no binding.
      if (!binding) return local === name && !declaresFunction(file, name)
      const { module, imported } = binding
      return module.startsWith('drizzle-orm/') && imported === name && !isForAnother(module, dialect)
    })
  // Where there are replicas, the application uses what joins them.
  const joined = callsOf('withReplicas')
  return joined.length > 0 ? joined : callsOf('drizzle')
}

function declaresFunction(file: SourceFile, name: string): boolean {
  return file.findAll('FunctionDeclaration').some(({ id }) => id?.name === name)
}

function isForAnother(module: string, dialect: DialectName | undefined): boolean {
  if (dialect === undefined || DIALECTS[dialect].driverModules.test(module)) return false
  return Object.values(DIALECTS).some(({ driverModules }) => driverModules.test(module))
}

/** The `withKeywright(...)` around a call. */
export function wrapperOf(file: SourceFile, call: CallNode): CallNode | undefined {
  const wrapper = as(ancestorsOf(file, call)[0], 'CallExpression')
  return wrapper && originalName(file, wrapper.callee) === 'withKeywright' ? wrapper : undefined
}

/** Whether the database serves only to run migrations, and so has no use for Keywright. */
export function onlyMigrates(file: SourceFile, call: CallNode): boolean {
  if (!MIGRATOR.test(file.text) || wrapperOf(file, call) || isExported(file, call)) return false
  const migrated = new Set<Node | undefined>(file.callsTo(/^migrate$/).map((each) => each.arguments[0]))
  const name = constantFor(file, call)
  if (name === undefined) return migrated.has(call)
  const members = new Set<Node>(
    file.findAll('MemberExpression').flatMap((node) => (nameOf(node) === '$client' ? node.object : [])),
  )
  const uses = file
    .findAll('Identifier')
    .filter((node) => node.name === name && !members.has(node) && !migrated.has(node))
  return uses.length <= 1
}
