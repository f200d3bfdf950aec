import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join, posix } from 'node:path'
import { describe, expect, it } from 'vitest'
import { root } from '../harness/folders.ts'
import { needs } from '../harness/needs.ts'
import { readPage } from './blocks.ts'

const withoutCodeBlocks = (markdown: string) => markdown.replace(/^ *```[\s\S]*?^ *```/gm, '')

/** The anchor that GitHub gives a heading. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-')

function anchorsIn(page: string): string[] {
  const headings = withoutCodeBlocks(readPage(page)).matchAll(/^#+ (.*?)\r?$/gm)
  return [...headings].map((match) => anchorOf(match[1]!))
}

/** `target` is a path from the root, with or without an anchor. */
function resolves(target: string): boolean {
  const [file, anchor] = target.split('#') as [string, string?]
  if (!existsSync(join(root, file))) return false
  return anchor === undefined || anchorsIn(file).includes(anchor)
}

/** Where a page's links and pictures lead, within the repository. */
function linksIn(page: string, markdown: string): string[] {
  const prose = withoutCodeBlocks(markdown).replace(/`[^`\n]*`/g, '')
  return [...prose.matchAll(/\]\(([^)\s]+)\)/g)]
    .map((match) => match[1]!)
    .filter((link) => !/^https?:/.test(link))
    .map((link) => (link.startsWith('#') ? page + link : posix.join(posix.dirname(page), link)))
}

/** The pages that a message or a comment names, by path, by path and anchor, or by a quoted heading and path. */
function mentionsIn(source: string): string[] {
  const mentions = source.matchAll(/(?:"([^"\n]+)" in )?\b(docs\/[\w/-]+\.md)(#[\w-]+)?/g)
  return [...mentions].map(([, heading, page, anchor = '']) =>
    heading ? `${page}#${anchorOf(heading)}` : page + anchor,
  )
}

function filesOfRepository(): string[] {
  const options = ['ls-files', '-z', '--cached', '--others', '--exclude-standard']
  const files = execFileSync('git', options, { cwd: root, encoding: 'utf8' }).split('\0')
  return files.filter((file) => file && existsSync(join(root, file)))
}

const pagesOfRepository = () => filesOfRepository().filter((file) => /^(?!api\/).*\.md$/.test(file))

describe('the links', needs('git'), () => {
  it('of every page resolve', () => {
    const broken = pagesOfRepository().flatMap((page) =>
      linksIn(page, readPage(page))
        .filter((target) => !resolves(target))
        .map((target) => `${page} -> ${target}`),
    )
    expect(broken).toEqual([])
  })

  it('in messages and comments resolve', () => {
    // What a release stored stays as it was.
    const sources = filesOfRepository().filter((file) => /^(?!test\/stored\/).*\.(ts|js)$|^\.ci\//.test(file))
    const mentions = sources.flatMap((file) => mentionsIn(readPage(file)).map((target) => ({ file, target })))
    expect(mentions.length).toBeGreaterThan(0)
    expect(mentions.filter(({ target }) => !resolves(target))).toEqual([])
  })

  it('of the README lead to every page of the manual', () => {
    const linked = linksIn('README.md', readPage('README.md')).map((target) => target.split('#')[0])
    const manual = pagesOfRepository().filter((page) => page.startsWith('docs/'))
    expect(manual.filter((page) => !linked.includes(page))).toEqual([])
  })

  it('are broken where the file or the heading is missing', () => {
    const links = linksIn(
      'docs/cli.md',
      '[a](#init) [b](#nothing) [c](nothing.md) [`d`](../README.md#limits)',
    )
    expect(links.map(resolves)).toEqual([true, false, false, true])
  })
})
