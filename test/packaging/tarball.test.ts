import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core'
import { build } from 'esbuild'
import { publint } from 'publint'
import { formatMessage } from 'publint/utils'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { root } from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import { exportedValues } from './exported-values.ts'
import { manifestOf, packed } from './packed.ts'
import { Project, run } from './project.ts'

const manifest = manifestOf(root)
const packages = readdirSync(join(root, 'packages')).map((name) => join(root, 'packages', name))

/** Each entry point, with a function that it exports. */
const ENTRIES = {
  keywright: 'tsid',
  'keywright/drizzle': 'keywright',
  'keywright/drizzle/pg': 'key',
  'keywright/drizzle/mysql': 'key',
  'keywright/drizzle/sqlite': 'key',
  'keywright/prisma': 'defineKeywright',
  'keywright/prisma8': 'withKeywright',
  'keywright/typeorm': 'Key',
  'keywright/offline': 'idFactory',
}

/** The ORM that an entry point may load. */
const PEER_OF: Record<string, string> = {
  drizzle: 'drizzle-orm',
  typeorm: 'typeorm',
  prisma: '@prisma/client',
  prisma8: '@prisma/orm-postgres @prisma/orm-framework @prisma/orm-target-postgres',
}

/** Vitest runs no hook of a file whose tests are all skipped. */
const installable = needs('registry', 'tar')

let tarball: string
let files: string[]
let installed: Project
const projects: Project[] = []

/** A copy of one project that installed the tarball, which is quicker than another install. */
function freshProject(...peers: string[]): Project {
  const project = new Project()
  projects.push(project)
  cpSync(installed.folder, project.folder, { recursive: true, verbatimSymlinks: true })
  project.link(...peers)
  return project
}

beforeAll(async () => {
  installed = new Project()
  projects.push(installed)
  tarball = await packed()
  files = (await run(root, ['tar', '-tzf', tarball]))
    .trim()
    .split('\n')
    .map((file) => file.replace('package/', ''))
  await installed.install(tarball)
}, 300_000)

afterAll(() => {
  for (const project of projects) project.remove()
})

describe('the tarball', installable, () => {
  it('holds the entry points and the bundled packages, and nothing else', () => {
    // npm packs a dependency that is not hoisted under packages/, where nothing would find it.
    const stray = files.filter(
      (file) => !/^(entry\/|node_modules\/|LICENSE$|README.md$|package.json$)/.test(file),
    )
    expect(stray).toEqual([])
    expect(files.filter((file) => /^node_modules\/@keywright\/\w+\/(src|test)\//.test(file))).toEqual([])
  })

  it('names every entry point here, and every ORM and driver as an optional peer with no range', () => {
    const exported = Object.keys(manifest.exports).filter((path) => path !== './package.json')
    expect(exported.map((path) => path.replace('.', 'keywright')).sort()).toEqual(Object.keys(ENTRIES).sort())
    for (const folder of [root, ...packages]) {
      // Even for `*`, npm weighs the peers of an ORM that is not installed against the project's drivers.
      expect(manifestOf(folder).peerDependencies, folder).toBeUndefined()
      expect(manifest.peerDependenciesMeta).toMatchObject(manifestOf(folder).peerDependenciesMeta ?? {})
    }
    for (const meta of Object.values(manifest.peerDependenciesMeta)) expect(meta).toEqual({ optional: true })
  })

  it('passes publint, as does each package alone', async () => {
    for (const pkgDir of [root, ...packages]) {
      const pack = { tarball: new Uint8Array(readFileSync(await packed(pkgDir))).buffer }
      const { messages, pkg } = await publint({ pack, level: 'warning' })
      expect(
        messages.map((message) => formatMessage(message, pkg)),
        pkgDir,
      ).toEqual([])
    }
  })

  it.each(
    [root, ...packages]
      .filter((folder) => manifestOf(folder).types)
      .map((folder) => [manifestOf(folder).name, folder]),
  )('passes Are the Types Wrong as %s', async (name, folder) => {
    const analysis: any = await checkPackage(createPackageFromTarballData(readFileSync(await packed(folder))))
    expect(analysis).toMatchObject({ packageName: name, types: { kind: 'included' } })
    expect(analysis.problems).toEqual([])
  })
})

describe('a project without an ORM', installable, () => {
  let project: Project
  beforeAll(() => {
    project = freshProject()
  })

  it('gets no other package', () => {
    const names = readdirSync(join(project.folder, 'node_modules')).filter((name) => !name.startsWith('.'))
    expect(names).toEqual(['keywright'])
  })

  it('gives a bundler the ES modules, also for require', async () => {
    const stdin = {
      contents: "require('keywright'); require('keywright/offline')",
      resolveDir: project.folder,
    }
    const { metafile } = await build({
      stdin,
      bundle: true,
      platform: 'browser',
      write: false,
      metafile: true,
    })
    const inputs = Object.keys(metafile.inputs)
    expect(inputs).toContainEqual(expect.stringMatching(/core\/dist\/index\.js$/))
    expect(inputs.filter((file) => /commonjs|\.cjs$/.test(file))).toEqual([])
  })

  // The unit tests of core weigh every strategy. This shows that packing keeps the rest out of a bundle.
  it('bundles a strategy for a browser in under 3 kB gzipped', async () => {
    const stdin = { contents: "export { tsid } from 'keywright'", resolveDir: project.folder }
    const { outputFiles } = await build({
      stdin,
      bundle: true,
      minify: true,
      format: 'esm',
      platform: 'browser',
      write: false,
    })
    expect(gzipSync(outputFiles[0]!.contents).length).toBeLessThan(3000)
  })

  it('has the keywright command', async () => {
    expect(await project.run([project.bin('keywright'), '--version'])).toContain(manifest.version)
    expect(await project.run([project.bin('keywright'), 'inspect', '01ARZ3NDEKTSV4RRFFQ69G5FAV'])).toContain(
      '2016-07-30',
    )
  })

  it("runs a change on the project's own driver", async () => {
    const withDriver = freshProject('better-sqlite3')
    const open = `const db = require('better-sqlite3')('app.db')`
    await withDriver.run(['node', '-e', `${open}; db.exec('create table users (id integer primary key)')`])
    await withDriver.run([
      withDriver.bin('keywright'),
      'apply',
      'add-version',
      'users',
      '--url',
      'file:app.db',
      '--yes',
    ])
    const insert = `db.prepare('insert into users default values returning version').get().version`
    expect(await withDriver.run(['node', '-p', `${open}; ${insert}`])).toMatch(/\b1\b/)
  })
})

describe.each(Object.entries(PEER_OF))('a project with only %s', installable, (orm, peer) => {
  const entries = Object.entries(ENTRIES).filter(([entry]) =>
    [undefined, 'offline', orm].includes(entry.split('/')[1]),
  )
  let project: Project
  beforeAll(() => {
    project = freshProject(...peer.split(' '), '@types/node')
  })

  it('loads each entry point by import, and by a require that cannot load ES modules', async () => {
    project.write(
      'load.cjs',
      `const names = (entry) => Object.keys(entry).sort()
      const both = async (entry) => ({ required: names(require(entry)), imported: names(await import(entry)) })
      Promise.all(process.argv.slice(2).map(both)).then((all) => console.log(JSON.stringify(all)))`,
    )
    // Prisma 8 ships only ES modules, so its adapter can be required wherever Prisma itself can.
    const flags = orm === 'prisma8' ? ['--no-warnings'] : ['--no-experimental-require-module']
    const command = ['node', ...flags, 'load.cjs']
    const loaded = JSON.parse(await project.run([...command, ...entries.map(([entry]) => entry)]))
    for (const [at, [, name]] of entries.entries()) {
      expect(loaded[at].required).toContain(name)
      expect(loaded[at].required).toEqual(loaded[at].imported)
    }
  })

  it('has types under each module resolution', async () => {
    const imports = entries.map(([entry, name], index) => `import { ${name} as f${index} } from '${entry}'`)
    const misuses = entries.map(
      (_, index) => `// @ts-expect-error\nexport const n${index}: number = f${index}`,
    )
    project.write(
      'main.ts',
      [...imports, ...misuses, 'export const id: bigint = f0({ node: 1 }).next()'].join('\n'),
    )
    const check = (compiler: string, module: string, resolution: string) =>
      project.run([
        ...['node', compiler, 'main.ts', '--noEmit', '--strict', '--skipLibCheck', '--types', 'node'],
        ...['--target', 'es2022', '--lib', 'es2022', '--module', module, '--moduleResolution', resolution],
      ])
    const current = join(root, 'node_modules/typescript/bin/tsc')
    expect(await check(current, 'nodenext', 'nodenext')).toBe('')
    expect(await check(current, 'preserve', 'bundler')).toBe('')
    // Prisma 8's own types need `exports`, and a compiler that lets CommonJS import an ES module.
    if (orm === 'prisma8') return
    expect(await check(legacyCompiler(), 'commonjs', 'node')).toBe('')
    expect(await check(legacyCompiler(), 'node16', 'node16')).toBe('')
  })

  it('lets a project with declaration files export what Keywright returns', async () => {
    project.write('exported.mts', exportedValues(orm))
    const printed = await project.run([
      ...[
        'node',
        join(root, 'node_modules/typescript/bin/tsc'),
        'exported.mts',
        '--strict',
        '--skipLibCheck',
      ],
      ...['--declaration', '--emitDeclarationOnly', '--target', 'es2022', '--module', 'nodenext'],
    ])
    expect(printed).toBe('')
    expect(readFileSync(join(project.folder, 'exported.d.mts'), 'utf8')).toContain(
      `"keywright/${orm}").KeyMap<`,
    )
  })
})

/** TypeScript 7 has dropped `moduleResolution: node`. Are the Types Wrong brings a 5 that has it. */
function legacyCompiler(): string {
  const attw = createRequire(join(root, 'node_modules/@arethetypeswrong/core/package.json'))
  return attw.resolve('typescript/lib/tsc.js')
}
