// Reads what the rules need of one source file. Comments are left out.
import { posix } from 'node:path'
import { parse } from '@babel/parser'

/** A name, a string, a regular expression or a piece of a template. */
export interface Word {
  readonly text: string
  readonly line: number
  /** Whether it is the value in `kind: '...'`, which builds something and decides nothing. */
  readonly isKindProperty: boolean
  readonly isString: boolean
}

export interface Source {
  /** Below `packages/`, as in `cli/src/main.ts`. */
  readonly path: string
  readonly words: readonly Word[]
  /** The files of the same package that it imports, spelled like `path`. */
  readonly imports: readonly Word[]
  /** The interfaces, type aliases and classes that it declares. */
  readonly types: readonly Word[]
}

interface Token {
  readonly type: string | { readonly label: string }
  readonly value?: unknown
  readonly loc: { readonly start: { readonly line: number } }
}

export function readSource(path: string, text: string): Source {
  const file = parse(text, { sourceType: 'module', plugins: ['typescript'], tokens: true })
  const tokens = (file.tokens as Token[]).filter(({ type }) => typeof type !== 'string')
  const words = tokens.flatMap((_, at) => wordAt(tokens, at))
  const imports = words
    .filter((word) => word.isString && /^\.\.?\/.*\.js$/.test(word.text))
    .map((word) => ({ ...word, text: posix.join(posix.dirname(path), word.text).replace(/js$/, 'ts') }))
  const types = file.program.body.flatMap((statement): Word[] => {
    const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement
    const isType =
      node?.type === 'TSInterfaceDeclaration' ||
      node?.type === 'TSTypeAliasDeclaration' ||
      node?.type === 'ClassDeclaration'
    if (!isType || !node.id) return []
    return [{ text: node.id.name, line: node.loc?.start.line ?? 0, isKindProperty: false, isString: false }]
  })
  return { path, words, imports, types }
}

function wordAt(tokens: readonly Token[], at: number): Word[] {
  const { type, value, loc } = tokens[at] as Token
  const text = (value as { pattern?: string } | undefined)?.pattern ?? value
  if (typeof text !== 'string') return []
  const isKindProperty = tokens[at - 2]?.value === 'kind' && labelOf(tokens[at - 1]?.type) === ':'
  return [{ text, line: loc.start.line, isKindProperty, isString: labelOf(type) === 'string' }]
}

function labelOf(type: Token['type'] | undefined): string | undefined {
  return typeof type === 'object' ? type.label : type
}
