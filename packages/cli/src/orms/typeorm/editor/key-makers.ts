// An entity may make its own key, in an initializer or in a hook. Keywright fills in only the keys that are missing,
// so that code has to go when a strategy takes over.
import { originalName } from '../../../source/imports.js'
import { remove } from '../../../source/lists.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, endOf, findAll, type Node, type NodeOf, startOf } from '../../../source/syntax.js'
import { nameOf } from '../../../source/values.js'
import { CannotEdit } from '../../orm.js'
import type { Entity } from '../schema.js'

/** `read` gives the entity as its file then stands. Throws `CannotEdit` for code that may do more than make the key. */
export function removeKeyMakers(read: () => Entity, property: string): void {
  const { file, columns } = read()
  const field = as(columns.find((column) => column.property === property)?.node, 'ClassProperty')
  if (field?.value) {
    const name = file.text.slice(startOf(field.key), startOf(field.value)).replace(/\s*=\s*$/, '')
    // A property without an initializer needs a type, and the mark that something else assigns it.
    const declared = field.typeAnnotation ? name : `${name}: string`
    const definite = file.isTypeScript ? declared.replace(/^(\w+)\s*:/, '$1!:') : name
    file.splice(startOf(field.key), endOf(field.value), definite)
  }
  for (let hook = makerIn(read(), property); hook; hook = makerIn(read(), property)) {
    const statement = hook.body.body.find((each) => onlyAssigns(each, property))
    const isWholeHook = hook.body.body.length === 1 && hook.kind === 'method'
    const isCalled = new RegExp(`\\.${nameOf(hook.key)}\\b`).test(file.text)
    if (!statement) throw new CannotEdit(`its method ${nameOf(hook.key)} still sets ${property}: remove that`)
    if (isWholeHook && !isCalled)
      file.splice(file.text.slice(0, startOf(hook)).trimEnd().length, endOf(hook), '')
    else remove(file, statement)
  }
}

/** Whether a class gives the property a value, in an initializer or in a hook. */
export function makesKey(entity: Entity, property: string): boolean {
  const field = as(entity.columns.find((column) => column.property === property)?.node, 'ClassProperty')
  return Boolean(field?.value) || makerIn(entity, property) !== undefined
}

/** The first `@BeforeInsert` method that assigns the property, or the constructor if it assigns the result of a call. */
function makerIn({ file, class: node }: Entity, property: string): NodeOf<'ClassMethod'> | undefined {
  const methods = node?.body.body.flatMap((member) => as(member, 'ClassMethod') ?? []) ?? []
  return methods.find((method) => {
    const assignments = findAll(method, 'AssignmentExpression').filter(({ left }) => isOwn(left, property))
    if (method.kind !== 'constructor') return isBeforeInsert(file, method) && assignments.length > 0
    return assignments.some(({ right }) => findAll(right, 'CallExpression').length > 0)
  })
}

function isBeforeInsert(file: SourceFile, { decorators }: NodeOf<'ClassMethod'>): boolean {
  return (decorators ?? []).some(({ expression }) => {
    const call = as(expression, 'CallExpression')
    return call !== undefined && originalName(file, call.callee) === 'BeforeInsert'
  })
}

function isOwn(node: Node, property: string): boolean {
  return as(node, 'MemberExpression')?.object.type === 'ThisExpression' && nameOf(node) === property
}

/** As `this.id = nanoid()` does, also behind an `if`. A value from a variable may be a caller's, and must stay. */
function onlyAssigns(statement: Node, property: string): boolean {
  const condition = as(statement, 'IfStatement')
  if (condition) return !condition.alternate && onlyAssigns(condition.consequent, property)
  const block = as(statement, 'BlockStatement')
  if (block) return block.body.length === 1 && onlyAssigns(block.body[0] as Node, property)
  const assignment = as(as(statement, 'ExpressionStatement')?.expression, 'AssignmentExpression')
  if (!assignment || !isOwn(assignment.left, property)) return false
  const fallback = as(assignment.right, 'LogicalExpression')
  const value = fallback && isOwn(fallback.left, property) ? fallback.right : assignment.right
  return as(value, 'CallExpression')?.arguments.every(({ type }) => type.endsWith('Literal')) === true
}
