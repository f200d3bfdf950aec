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
