import type { ProjectDraft } from '../../../project/draft.js'
import { CannotEdit } from '../../orm.js'
import { documentationOf, type PrismaBlock, type PrismaLine } from '../schema/blocks.js'

/** Changes the lines of one block, and no other byte of its file. After an edit the block has to be read again. */
export class BlockEditor {
  constructor(
    private readonly draft: ProjectDraft,
    private readonly block: PrismaBlock,
  ) {}

  /** The whole file's. */
  get text(): string {
    return this.draft.read(this.block.path) ?? ''
  }

  get indent(): string {
    const before = this.text.slice(0, this.block.lines[0]?.start)
    return before.slice(before.trimEnd().length).replace(/^\s*\n/, '')
  }

  replace({ start, end }: PrismaLine, text: string): void {
    this.draft.splice(this.block.path, start, end, text)
  }

  /** Its `///` comments go with it, or they would describe the next field. A plain comment behind it stays. */
  remove(line: PrismaLine): void {
    const comments = documentationOf(this.text, line).map((each) => ({ ...each, start: each.start - 3 }))
    for (const each of [line, ...comments].sort((a, b) => b.start - a.start)) this.cut(each)
  }

  /** Takes text out, with its line if nothing else is left there. */
  cut({ start, end }: PrismaLine): void {
    const isLast = /^[ \t]*\r?\n/.test(this.text.slice(end))
    const gap = isLast ? (/(\r?\n)?[ \t]*$/.exec(this.text.slice(0, start))?.[0].length ?? 0) : 0
    this.replace({ start: start - gap, end, text: '' }, '')
  }

  insertAfter(line: PrismaLine | undefined, text: string, gap = ''): void {
    if (!line) throw new CannotEdit('the model is empty')
    const at = line.end + this.text.slice(line.end).search(/\r?\n|$/)
    this.draft.splice(this.block.path, at, at, `${gap}\n${this.indent}${text}`)
  }

  addAttribute(text: string): void {
    const last = this.block.lines.at(-1)
    this.insertAfter(last, text, last?.text.startsWith('@@') ? '' : '\n')
  }
}
