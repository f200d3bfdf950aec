import { type ParserPlugin, parse } from '@babel/parser'
import type { ProjectDraft } from '../project/draft.js'
import { refusal } from '../terminal/refusal.js'
import { type CallNode, endOf, findAll, type Node, type NodeOf, type NodeType, startOf } from './syntax.js'
import { callsTo } from './values.js'

type Tree = ReturnType<typeof parse>

export const SOURCE_FILE = /(?<!\.d|\.test|\.spec)\.[cm]?[jt]s$/

/** A TypeScript or JavaScript file that is read and edited as text, never run. An edit makes earlier nodes stale. */
export class SourceFile {
  readonly path: string
  readonly #draft: ProjectDraft
  #parsed: { text: string; tree: Tree } | undefined

  constructor(draft: ProjectDraft, path: string) {
    this.#draft = draft
    this.path = path
  }

  get text(): string {
    return this.#draft.read(this.path) ?? ''
  }

  get isTypeScript(): boolean {
    return /tsx?$/.test(this.path)
  }

  get program(): Tree['program'] {
    return this.#tree.program
  }

  get #tree(): Tree {
    const { text } = this
    if (this.#parsed?.text !== text) this.#parsed = { text, tree: this.#parse(text) }
    return this.#parsed.tree
  }

  #parse(text: string): Tree {
    const plugins: ParserPlugin[] = ['typescript', 'decorators-legacy']
    if (/\.(tsx|jsx?)$/.test(this.path)) plugins.push('jsx')
    try {
      return parse(text, { sourceType: 'unambiguous', plugins, attachComment: false, errorRecovery: true })
    } catch (cause) {
      throw refusal(`Cannot read ${this.path}: ${(cause as Error).message}. Fix its syntax first.`, cause)
    }
  }

  findAll<Type extends NodeType>(...types: Type[]): NodeOf<Type>[] {
    return findAll(this.program, ...types)
  }

  callsTo(name: RegExp): CallNode[] {
    return callsTo(this.program, name)
  }

  textOf(node: Node): string {
    return this.text.slice(startOf(node), endOf(node))
  }

  splice(start: number, end: number, inserted: string): void {
    this.#draft.splice(this.path, start, end, inserted)
  }

  insert(position: number, inserted: string): void {
    this.splice(position, position, inserted)
  }

  /** Comments inside the node that `inserted` lacks are kept behind it. */
  replace(node: Node, inserted: string): void {
    const comments = (this.#tree.comments ?? [])
      .filter((comment) => startOf(comment) >= startOf(node) && endOf(comment) <= endOf(node))
      .filter((comment) => !inserted.includes(comment.value))
      .map((comment) => ` /* ${comment.value.trim().replaceAll('*/', '* /')} */`)
    this.splice(startOf(node), endOf(node), inserted + comments.join(''))
  }

  /** The first line starts behind a byte-order mark. */
  lineStart(position: number): number {
    return this.text.slice(0, position).lastIndexOf('\n') + 1 || Number(this.text.startsWith('\uFEFF'))
  }

  /** Where the line ends, if only punctuation and a comment follow `position`; else `position`. */
  afterComment(position: number): number {
    const rest = /^[ \t]*(\/\/[^\r\n]*|\/\*[^\r\n]*?\*\/[ \t]*)?(?=\r?\n|$)/.exec(this.text.slice(position))
    return position + (rest?.[0].length ?? 0)
  }

  /** The indentation of the line on which a node starts. */
  indentOf(node: Node): string {
    return /^[ \t]*/.exec(this.text.slice(this.lineStart(startOf(node))))?.[0] ?? ''
  }

  startsLine(node: Node): boolean {
    return this.text.slice(this.lineStart(startOf(node)), startOf(node)).trim() === ''
  }

  get indentUnit(): string {
    return /^(\t| {2,})(?=[^\s*])/m.exec(this.text)?.[1] ?? '  '
  }

  /** `;` if the file ends its statements with one. */
  get semicolon(): string {
    return /;[ \t]*(\/\/.*)?\r?$/m.test(this.text) ? ';' : ''
  }

  /** A string literal in the file's kind of quotes. */
  quote(value: string): string {
    const double = JSON.stringify(value)
    if (/(?:from |require\()(["'])/.exec(this.text)?.[1] === '"') return double
    return `'${double.slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`
  }

  member(object: string, name: string): string {
    return IDENTIFIER.test(name) ? `${object}.${name}` : `${object}[${this.quote(name)}]`
  }
}

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/
