import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { root } from '../harness/folders.ts'

export interface Block {
  readonly language: string
  /** The line of the page on which the code starts. */
  readonly line: number
  readonly code: string
  /** From a first line such as `// schema.ts`. */
  readonly file: string | undefined
}

export function blocksOf(markdown: string): Block[] {
  const text = markdown.replaceAll('\r\n', '\n')
  return [...text.matchAll(/^ *```(.*)\n([\s\S]*?)^ *```$/gm)].map((match) => ({
    language: match[1]!.trim().replace(/^typescript$/, 'ts'),
    line: text.slice(0, match.index).split('\n').length + 1,
    code: match[2]!,
    file: /^ *\/\/ ([\w/-][\w./-]*\.(?:ts|prisma))\n/.exec(match[2]!)?.[1],
  }))
}

/** The text under a heading of the second level. */
export function sectionOf(markdown: string, heading: string): string {
  const section = markdown.split(/^## /m).find((part) => part.split(/\r?\n/)[0] === heading)
  if (section === undefined) throw new Error(`The page has no section "${heading}".`)
  return section
}

/** A file of the repository, by its path from the root. */
export const readPage = (page: string) => readFileSync(join(root, page), 'utf8')

/** The lines that are not empty, with their spacing made even. */
export const linesOf = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim().replace(/\s+/g, ' '))
    .filter(Boolean)

/** The lines of an excerpt that the text lacks, or has in another order. `…` stands for any part of a line. */
export function missingFrom(text: string, excerpt: string): string[] {
  let rest = linesOf(text)
  return linesOf(excerpt).filter((shown) => {
    const parts = shown.split('…').map((part) => part.replace(/[^\w ]/g, '\\$&'))
    const pattern = new RegExp(`^${parts.join('.*')}$`)
    const found = rest.findIndex((line) => pattern.test(line))
    rest = rest.slice(found + 1)
    return found < 0
  })
}
