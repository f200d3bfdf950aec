import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, expect, it } from 'vitest'
import { emitContract } from '../cli/projects/prisma8.ts'
import { cacheFolder, root } from '../harness/index.ts'
import { prismaGenerate } from '../harness/orms/prisma-generate.ts'
import { type Block, blocksOf, readPage } from './blocks.ts'

const scratch = mkdtempSync(join(cacheFolder('docs'), 'run-'))
afterAll(() => rmSync(scratch, { recursive: true, force: true }))

/** Compiles a page as a project of its own, and returns the compiler's complaints with the page's line numbers. */
async function compile(page: string, blocks: readonly Block[]): Promise<string> {
  const project = mkdtempSync(join(scratch, 'page-'))
  const write = (file: string, text: string) => {
    mkdirSync(dirname(join(project, file)), { recursive: true })
    writeFileSync(join(project, file), text)
  }

  write('package.json', '{ "type": "module" }')
  mkdirSync(join(project, 'node_modules'))
  symlinkSync(root, join(project, 'node_modules/keywright'), 'junction')
  const compilerOptions = {
    noEmit: true,
    declaration: false,
    noUnusedLocals: false,
    noUnusedParameters: false,
    verbatimModuleSyntax: false,
    experimentalDecorators: true,
    moduleDetection: 'force',
  }
  write('tsconfig.json', JSON.stringify({ extends: join(root, 'tsconfig.base.json'), compilerOptions }))

  for (const { file, line, code } of blocks.filter((block) => block.language === 'ts')) {
    const name =
      file && !existsSync(join(project, file)) ? file : join(dirname(file ?? ''), `line-${line}.ts`)
    write(name, '\n'.repeat(line - 1) + code)
  }
  const schema = blocks.filter((block) => block.language === 'prisma' && block.file)
  if (schema[0]?.file) {
    write(schema[0].file, schema.map((block) => block.code).join('\n'))
    await prismaGenerate(project, schema[0].file)
  }
  const contract = blocks.find((block) => block.code.startsWith('// use prisma-8'))
  if (contract) {
    write('contract.prisma', contract.code)
    await emitContract(project, 'contract.prisma')
  }

  const tsc = join(root, 'node_modules/typescript/bin/tsc')
  const { status, stdout } = spawnSync(process.execPath, [tsc, '--pretty', 'false'], {
    cwd: project,
    encoding: 'utf8',
  })
  return status === 0 ? '' : stdout.replace(/^\S+\((\d+),\d+\)/gm, `${page}:$1`) || `tsc ended with ${status}`
}

// The README and the guides are compiled where they are run, in guides.test.ts.
const pages = readdirSync(join(root, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => [`docs/${name}`, blocksOf(readPage(`docs/${name}`))] as const)
  .filter(([, blocks]) => blocks.some((block) => block.language === 'ts'))

it.each(pages)('compiles the code in %s', async (page, blocks) => {
  expect(await compile(page, blocks)).toBe('')
})

it('reports a mistake at its line of the page', async () => {
  const page = [
    'Text',
    '```ts',
    "import { tsid } from 'keywright'",
    'const id: string = tsid().next()',
    '```',
  ]
  expect(await compile('page.md', blocksOf(page.join('\r\n')))).toMatch(/^page.md:4: error/)
})
