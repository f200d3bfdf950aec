import { readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { isBelowFloor, ORM_FLOORS } from '@keywright/sql/internal'
import { expect, it } from 'vitest'
import { root, versionOf } from '../harness/index.ts'
import { prismaGenerate, withUrl } from '../harness/orms/prisma-generate.ts'
import { isFloorPass } from '../harness/selection.ts'

const read = (file: string) => readFileSync(join(root, file), 'utf8')
const pinned: Record<string, string> = JSON.parse(read('test/compat/floors/package.json')).dependencies

/** What TypeScript 5 finds wrong in these files, and in those of Keywright's declarations that they reach. */
function typeErrors(files: string[]): string[] {
  const ts = createRequire(join(root, 'package.json'))('typescript')
  const settings = {
    ...{ strict: true, noEmit: true, experimentalDecorators: true, types: ['node'] },
    ...{ target: 'es2022', module: 'esnext', moduleResolution: 'bundler' },
  }
  const program = ts.createProgram(files, ts.convertCompilerOptionsFromJson(settings, root).options)
  const isOurs = ({ fileName }: any) =>
    !/\/node_modules\/|\/generated\/prisma\//.test(fileName.slice(root.length))
  return program
    .getSourceFiles()
    .filter((file: any) => file.fileName.startsWith(root) && isOurs(file))
    .flatMap((file: any) => [
      ...program.getSyntacticDiagnostics(file),
      ...program.getSemanticDiagnostics(file),
    ])
    .map((error: any) => ts.formatDiagnostic(error, ts.createCompilerHost({})))
}

if (isFloorPass) {
  it('runs on the pinned versions', () => {
    expect(Object.fromEntries(Object.keys(pinned).map((name) => [name, versionOf(name)]))).toEqual(pinned)
  })

  it('keeps the types of every adapter under the oldest TypeScript', async () => {
    const schema = 'test/prisma/types/schema.prisma'
    const withEngine = read(schema).replace('"prisma-client"', '$&\n  engineType = "client"')
    writeFileSync(join(root, schema), withUrl(withEngine))
    await prismaGenerate(join(root, 'test/prisma/types'))
    const files = ['drizzle/types.test-d.ts', 'typeorm/types.test-d.ts', 'prisma/types/usage.ts']
    expect(typeErrors(files.map((file) => join(root, 'test', file)))).toEqual([])
  })
} else {
  it.each(Object.values(ORM_FLOORS))('pins the floor of $title for its pass', ({ name, from }) => {
    expect(pinned[name]).toBe(from)
  })

  it('states each pinned floor in the docs', () => {
    const page = read('docs/compatibility.md')
    const stated = Object.keys(pinned).filter((name) => !/^@prisma\/|zod|esbuild/.test(name))
    for (const name of stated) expect(page).toContain(`\`${name}\` ${pinned[name]}`)
  })

  it.each([
    ['0.3.9', true],
    ['0.3.19', true],
    ['0.2.45', true],
    ['0.3.20', false],
    ['0.3.20-dev.8ebe769', false],
    ['0.3.100', false],
    ['1.0.0-beta.1', false],
  ])('takes TypeORM %s for too old: %s', (version, below) => {
    expect(isBelowFloor(ORM_FLOORS.typeorm, version)).toBe(below)
  })
}
