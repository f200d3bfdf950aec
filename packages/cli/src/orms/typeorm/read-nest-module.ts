// Gets the data source that NestJS would make for `TypeOrmModule`, without starting the application. The module's
// file is imported, which only declares classes. Nest then builds the options alone, beside `ConfigModule`: no other
// provider of the application is made, so options that need one cannot be loaded.
import { createRequire } from 'node:module'
import { filesUnder } from '../../project/files.js'
import { readText } from '../../project/read-text.js'
import type { ImportFile } from '../loading/loaded-config.js'

interface ModuleOptions {
  readonly name?: string
  readonly entities?: object
  readonly autoLoadEntities?: boolean
}

interface OptionsFactory {
  createTypeOrmOptions(): ModuleOptions | Promise<ModuleOptions>
}

/** The argument of `forRootAsync`. */
interface RootOptions {
  readonly name?: string | undefined
  readonly imports?: readonly unknown[]
  readonly inject?: readonly unknown[]
  readonly extraProviders?: readonly unknown[]
  readonly useClass?: unknown
  readonly useExisting?: unknown
  useFactory?(...injected: unknown[]): ModuleOptions | Promise<ModuleOptions>
  dataSourceFactory?(options: ModuleOptions): unknown
}

interface NestFactory {
  createApplicationContext(module: object, options: object): Promise<{ get(token: string): ModuleOptions }>
}

type Method = (...args: never[]) => unknown

const OPTIONS = 'KEYWRIGHT_OPTIONS'

/** Gives a function that makes the default data source of the module at `path`, and may try to start it. */
export async function nestDataSource(path: string, importFile: ImportFile): Promise<() => unknown> {
  const require = createRequire(path)
  const { TypeOrmModule } = require('@nestjs/typeorm')
  const roots: RootOptions[] = []
  const features: unknown[] = []
  const configModules: unknown[] = []
  watch(TypeOrmModule, 'forRoot', ([options = {}]: [ModuleOptions?]) => {
    roots.push({ name: options.name, useFactory: () => options })
  })
  watch(TypeOrmModule, 'forRootAsync', ([options]: [RootOptions]) => roots.push(options))
  watch(TypeOrmModule, 'forFeature', ([entities = [], name]: [unknown[]?, unknown?]) => {
    if (name === undefined) features.push(...entities)
  })
  const configuring = filesUnder(process.cwd(), /module\.[jt]s$/).filter((file) =>
    /\bConfigModule\s*\.forRoot\(/.test(readText(file)),
  )
  const { ConfigModule } = configuring.length > 0 ? require('@nestjs/config') : { ConfigModule: undefined }
  if (ConfigModule) watch(ConfigModule, 'forRoot', (_args, module) => configModules.push(module))
  // Where `ConfigModule` is set up in another file, that one runs first, as it does in the application.
  const [first = path, ...others] = configuring.includes(path) ? [] : configuring
  if (others.length > 0) throw new Error('Several modules call ConfigModule.forRoot()')
  await importFile(first)
  await importFile(path)

  const [root, ...rivals] = roots.filter(({ name = 'default' }) => name === 'default')
  if (!root || rivals.length > 0) throw new Error('It must set up exactly one data source without a name')
  const given = await Promise.all(root.imports ?? [])
  const imports = [
    ...configModules,
    ...given.filter((each) => ConfigModule && (each as { module?: unknown }).module === ConfigModule),
  ]
  const options = await optionsOf(root, imports, require('@nestjs/core').NestFactory)
  const entities = [...Object.values(options.entities ?? []), ...(options.autoLoadEntities ? features : [])]
  const whole = { ...options, entities }
  const { DataSource } = require('typeorm')
  return () => (root.dataSourceFactory ? root.dataSourceFactory(whole) : new DataSource(whole))
}

async function optionsOf(
  { useClass, useExisting, useFactory, inject = [], extraProviders = [] }: RootOptions,
  imports: readonly unknown[],
  nest: NestFactory,
): Promise<ModuleOptions> {
  const byClass = {
    useFactory: (factory: OptionsFactory) => factory.createTypeOrmOptions(),
    inject: [useClass ?? useExisting],
  }
  const providers = [
    ...extraProviders,
    ...(useClass ? [useClass] : []),
    { provide: OPTIONS, ...(useFactory ? { useFactory, inject } : byClass) },
  ]
  const module = { module: class TypeOrmOptionsAlone {}, imports, providers }
  const context = await nest.createApplicationContext(module, { logger: false, abortOnError: false })
  return context.get(OPTIONS)
}

/** Tells `listener` of each call of a static method, with its result. */
function watch<Args>(
  owner: Record<string, Method>,
  name: string,
  listener: (args: Args, result: unknown) => unknown,
): void {
  const original = owner[name] as Method
  owner[name] = (...args): unknown => {
    const result = original.apply(owner, args)
    listener(args as Args, result)
    return result
  }
}
