import { dirname, join } from 'node:path'
import { TOKEN } from '../../../init/nest.js'
import type { AppWiring } from '../../../init/wiring.js'
import { withLineEndsOf } from '../../../project/draft.js'
import { importName, relativeImport } from '../../../source/imports.js'
import { append } from '../../../source/lists.js'
import { ancestorsOf } from '../../../source/places.js'
import type { SourceFile } from '../../../source/source-file.js'
import type { CallNode, Node } from '../../../source/syntax.js'
import { optionOf } from '../../../source/values.js'
import { CannotEdit } from '../../orm.js'

/** Writes a module beside the one that has `TypeOrmModule.forRoot`, and imports it there. */
export function wireNest(wiring: AppWiring, file: SourceFile, files: number): void {
  const { project, draft } = wiring.context
  const path = join(dirname(file.path), 'keywright.module.ts')
  const roots = (): CallNode[] =>
    file.callsTo(/^forRoot(Async)?$/).filter((call) => file.textOf(call).startsWith('TypeOrmModule'))
  const [root] = roots()
  const refuse = (why: string, change = ''): never => {
    throw new CannotEdit(`${why}. Import this module beside TypeOrmModule${change}`)
  }
  if (!root || files + roots().length > 2 || optionOf(root.arguments[0], 'name'))
    refuse('The data sources have names', ', once for each, with getDataSourceToken(name) in "inject"')
  if (
    wiring.sources(/\bmanualInitialization\b|\.runMigrations\(/).some((each) => /@nestjs\//.test(each.text))
  )
    refuse(
      'The application starts or migrates its data source itself',
      ', and let its provider wait for that',
    )
  if (!file.isTypeScript || draft.read(path) !== undefined) refuse(`${wiring.shown(path)} cannot be written`)
  if (ancestorsOf(file, root as CallNode)[0]?.type !== 'ArrayExpression')
    refuse('TypeOrmModule is not in a list of imports')
  const name = importName(file, relativeImport(project, file, path), 'KeywrightModule')
  append(file, ancestorsOf(file, roots()[0] as CallNode)[0] as Node, name)
  draft.write(path, withLineEndsOf(file.text, typeormModule(file)))
}

/** A module that wires Keywright into the default data source, in the style of the file that imports it. */
export function typeormModule(style: SourceFile): string {
  const end = style.semicolon
  const token = style.quote(TOKEN)
  return `import { type BeforeApplicationShutdown, Global, Inject, Module } from ${style.quote('@nestjs/common')}${end}
import { type Keywright, keywright } from ${style.quote('keywright/typeorm')}${end}
import { DataSource } from ${style.quote('typeorm')}${end}

@Global()
@Module({
  providers: [
    {
      provide: ${token},
      useFactory: (dataSource: DataSource) => keywright(dataSource),
      inject: [DataSource],
    },
  ],
  exports: [${token}],
})
export class KeywrightModule implements BeforeApplicationShutdown {
  constructor(@Inject(${token}) private readonly kw: Keywright) {}

  beforeApplicationShutdown(): Promise<void> {
    return this.kw.close()${end}
  }
}
`.replace(/^( {2})+/gm, (indent) => style.indentUnit.repeat(indent.length / 2))
}
