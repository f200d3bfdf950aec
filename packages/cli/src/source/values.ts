// Reads literals, names and calls. Each function gives nothing for a node of another form, or for no node.
import { as, type CallNode, findAll, type MaybeNode, type Node, type NodeOf } from './syntax.js'

/** The module of `require('module')`. */
export function requiredBy(node: MaybeNode): string | undefined {
  const call = as(node, 'CallExpression')
  return nameOf(call?.callee) === 'require' ? stringOf(call?.arguments[0]) : undefined
}

export function stringOf(node: MaybeNode): string | undefined {
  const template = as(node, 'TemplateLiteral')
  if (template)
    return template.expressions.length === 0 ? (template.quasis[0]?.value.cooked ?? undefined) : undefined
  return as(node, 'StringLiteral')?.value
}

export function booleanOf(node: MaybeNode): boolean | undefined {
  return as(node, 'BooleanLiteral')?.value
}

/** The last name in `name`, `a.name` or `a['name']`. */
export function nameOf(node: MaybeNode): string | undefined {
  const member = as(node, 'MemberExpression')
  if (member) return member.computed ? stringOf(member.property) : nameOf(member.property)
  return as(node, 'Identifier')?.name ?? stringOf(node)
}

/** The `a` of `a.name`. */
export function ownerOf(node: MaybeNode): Node | undefined {
  return as(node, 'MemberExpression')?.object
}

export function propertiesOf(object: MaybeNode): NodeOf<'ObjectProperty'>[] {
  return (as(object, 'ObjectExpression')?.properties ?? []).flatMap(
    (entry) => as(entry, 'ObjectProperty') ?? [],
  )
}

export function hasSpread(object: MaybeNode): boolean {
  return as(object, 'ObjectExpression')?.properties.some(({ type }) => type === 'SpreadElement') ?? false
}

export function propertyOf(object: MaybeNode, name: string): NodeOf<'ObjectProperty'> | undefined {
  return propertiesOf(object).find((property) => !property.computed && nameOf(property.key) === name)
}

export function optionOf(object: MaybeNode, name: string): Node | undefined {
  return propertyOf(object, name)?.value
}

/** An object literal, or the last one among a call's arguments. */
export function optionsIn(node: MaybeNode): Node | undefined {
  const candidates = as(node, 'CallExpression')?.arguments ?? [node]
  return candidates.findLast((each) => as(each, 'ObjectExpression')) ?? undefined
}

/** The elements of an array, or a single value as a list of one. */
export function elementsOf(node: MaybeNode): Node[] {
  const array = as(node, 'ArrayExpression')
  return array ? array.elements.flatMap((element) => element ?? []) : node ? [node] : []
}

/** What a function such as `() => value` or `() => { return value }` gives. */
export function resultOf(node: MaybeNode): Node | undefined {
  const body = (as(node, 'ArrowFunctionExpression') ?? as(node, 'FunctionExpression'))?.body
  const block = as(body, 'BlockStatement')
  return block ? (as(block.body.at(-1), 'ReturnStatement')?.argument ?? undefined) : body
}

/** The calls of `first(...).second(...)`, in that order. */
export function chainOf(node: MaybeNode): CallNode[] {
  const call = as(node, 'CallExpression')
  return call ? [...chainOf(ownerOf(call.callee)), call] : []
}

export function callsTo(root: Node, name: RegExp): CallNode[] {
  return findAll(root, 'CallExpression').filter((call) => name.test(nameOf(call.callee) ?? ''))
}
