// jiti compiles TypeScript with Babel, whose decorators fail on several things that entities commonly have. This
// plugin mends them. The classes then serve to be described, which is all that they are loaded for.
import type { SourceFile } from '../../source/source-file.js'
import { as, findAll, type Node, type NodeOf } from '../../source/syntax.js'

type ProgramNode = SourceFile['program']

interface BabelPath<Visited> {
  readonly node: Visited
  traverse(visitor: {
    ClassProperty?(path: BabelPath<NodeOf<'ClassProperty'>>): void
    ConditionalExpression?(path: BabelPath<NodeOf<'ConditionalExpression'>>): void
  }): void
}

type ProgramVisit = (program: BabelPath<ProgramNode>) => void

export function decoratedFields(): { visitor: { Program: Record<'enter' | 'exit', ProgramVisit> } } {
  return { visitor: { Program: { enter, exit } } }
}

/** Babel gives each decorated field a value, and then refuses that value in `id!: number`. */
function enter(program: BabelPath<ProgramNode>): void {
  program.traverse({
    ClassProperty({ node }): void {
      node.definite = false
    },
  })
}

function exit(program: BabelPath<ProgramNode>): void {
  // NestJS injects by the types of a constructor's parameters.
  const needsTypes = findAll(program.node, 'Identifier').some(({ name }) => name === 'Injectable')
  program.traverse({
    // That value throws when an instance is made.
    ClassProperty({ node }): void {
      if (isPlaceholder(node.value)) node.value = null
    },
    // In a circle of imports, a class that is read too early as a field's type would stay undefined for good.
    ConditionalExpression({ node }): void {
      if (!needsTypes && isImportedType(node)) node.test = { type: 'BooleanLiteral', value: true }
    },
  })
  // The type of a field may name a class that the file declares further down.
  for (const statement of program.node.body)
    if (statement.type === 'VariableDeclaration' && statement.kind === 'let') statement.kind = 'var'
}

/** Matches `typeof imported.Name === 'undefined' ? Object : imported.Name`, which Babel writes for a type. */
function isImportedType({ test, consequent, alternate }: NodeOf<'ConditionalExpression'>): boolean {
  const asksForType = as(as(test, 'BinaryExpression')?.left, 'UnaryExpression')?.operator === 'typeof'
  return (
    asksForType && as(consequent, 'Identifier')?.name === 'Object' && alternate.type === 'MemberExpression'
  )
}

function isPlaceholder(value: Node | null | undefined): boolean {
  const callee = as(as(value, 'CallExpression')?.callee, 'Identifier')
  return callee?.name.includes('initializerWarningHelper') === true
}
