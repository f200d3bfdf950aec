// Writes one module that provides the handle, and imports it wherever `TypeOrmModule.forRoot` is imported.
import { dirname, join } from 'node:path'
import { importsOf } from '../../../init/imported.js'
import type { AppWiring } from '../../../init/wiring.js'
import { withLineEndsOf } from '../../../project/draft.js'
import { importName, relativeImport } from '../../../source/imports.js'
import { append } from '../../../source/lists.js'
import { ancestorsOf, choiceAround, constantFor } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import { as, type CallNode, type Node } from '../../../source/syntax.js'
import { elementsOf, nameOf, optionOf, ownerOf, stringOf } from '../../../source/values.js'
import { CannotEdit } from '../../orm.js'
import { NEST_ROOT } from '../data-source.js'

interface ModuleShape {
  /** The data source exists only under a condition. */
  readonly isOptional: boolean
  /** The application migrates by itself, perhaps after the provider is made. */
  readonly isLazy: boolean
}

/** Wires the default data source of each of these files. */
export function wireNest(wiring: AppWiring, files: readonly SourceFile[]): void {
  const { project, draft } = wiring.context
  const [home] = files.toSorted((a, b) => a.path.length - b.path.length)
  if (!home) return
  const nestFiles = wiring.sources(/@nestjs\//)
  const shape: ModuleShape = {
    isOptional: files.some((file) => rootsIn(file).some((root) => choiceAround(file, root) !== root)),
    isLazy: nestFiles.some(({ text }) => /\.runMigrations\(/.test(text)),
  }
  const path = join(dirname(home.path), 'keywright.module.ts')
  const isTaken = draft.read(path) !== undefined
  const code = moduleCode(home, shape)
  const refuse = (why: string, change = ''): never => {
    throw new CannotEdit(`${why}. Import this module beside TypeOrmModule${change}`)
  }
  for (const file of files) {
    const importer = importerOf(wiring, file)
    wiring.attempt(importer?.file ?? file, code.trimEnd(), () => {
      if (rootsIn(file).every(isNamed))
        refuse('The data sources have names', ', once for each, with getDataSourceToken(name) in "inject"')
      if (nestFiles.some(({ text }) => /\bmanualInitialization\b/.test(text)))
        refuse('The application starts its data source itself', ', and let its provider wait for that')
      if (!file.isTypeScript || isTaken) refuse(`${wiring.shown(path)} cannot be written`)
      if (!importer) return refuse('TypeOrmModule is not in a list of imports')
      const name = importName(importer.file, relativeImport(project, importer.file, path), 'KeywrightModule')
      append(importer.file, importer.list() as Node, name)
      draft.write(path, withLineEndsOf(home.text, code))
      if (rootsIn(file).some(isNamed))
        wiring.notes.push('Keywright is added only to the data source without a name.')
    })
  }
}

export function rootsIn(file: SourceFile): CallNode[] {
  if (!NEST_ROOT.test(file.text)) return []
  return file.callsTo(/^forRoot(Async)?$/).filter(({ callee }) => nameOf(ownerOf(callee)) === 'TypeOrmModule')
}

function isNamed({ arguments: [options] }: CallNode): boolean {
  const name = optionOf(options, 'name')
  return name !== undefined && stringOf(name) !== 'default'
}

interface Importer {
  readonly file: SourceFile
  /** The list of imports, as it now stands. */
  list(): Node | undefined
}

/** Where the file's default data source is imported: around the call, or where a constant that holds it is listed. */
function importerOf(wiring: AppWiring, file: SourceFile): Importer | undefined {
  const root = (): CallNode | undefined => rootsIn(file).find((each) => !isNamed(each))
  const first = root()
  if (!first) return undefined
  const constant = constantFor(file, first)
  const listAround = (): Node | undefined =>
    ancestorsOf(file, root() as CallNode).find(({ type }) => type === 'ArrayExpression')
  const listIn = (other: SourceFile): Node | undefined =>
    other
      .findAll('ObjectExpression')
      .map((object) => as(optionOf(object, 'imports'), 'ArrayExpression'))
      .find((list) => constant !== undefined && elementsOf(list).some((each) => nameOf(each) === constant))
  const users = wiring.sources(/@Module\(/).filter((other) => importsOf(other, file.path).length > 0)
  const candidates: Importer[] = [
    { file, list: listAround },
    ...[file, ...users].map((other) => ({ file: other, list: () => listIn(other) })),
  ]
  return candidates.find(({ list }) => list())
}

/** The module, in the style of the file that imports it. */
function moduleCode(style: SourceFile, { isOptional, isLazy }: ModuleShape): string {
  const end = style.semicolon
  const token = style.quote('KEYWRIGHT')
  const handle = `keywright(dataSource${isLazy ? ', { lazy: true }' : ''})`
  const factory = isOptional
    ? `(dataSource?: DataSource) => (dataSource ? ${handle} : null)`
    : `(dataSource: DataSource) => ${handle}`
  return `import { type BeforeApplicationShutdown, Global, Inject, Module } from ${style.quote('@nestjs/common')}${end}
import { type Keywright, keywright } from ${style.quote('keywright/typeorm')}${end}
import { DataSource } from ${style.quote('typeorm')}${end}

@Global()
@Module({
  providers: [
    {
      provide: ${token},
      useFactory: ${factory},
      inject: [${isOptional ? '{ token: DataSource, optional: true }' : 'DataSource'}],
    },
  ],
  exports: [${token}],
})
export class KeywrightModule implements BeforeApplicationShutdown {
  constructor(@Inject(${token}) private readonly kw: Keywright${isOptional ? ' | null' : ''}) {}

  async beforeApplicationShutdown(): Promise<void> {
    await this.kw${isOptional ? '?' : ''}.close()${end}
  }
}
`.replace(/^( {2})+/gm, (indent) => style.indentUnit.repeat(indent.length / 2))
}
