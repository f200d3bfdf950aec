// Reads a configuration with Prisma 8's own loader, and compiles the contract in memory as "contract emit" would.
// All that Keywright knows of the models comes from that, whichever way they are written.
import { dirname } from 'node:path'
import type { ConfigReading } from '../loading/loaded-config.js'
import type { CompiledContract } from './schema/contract.js'
import { importPrisma, type PrismaResult, sentencesOf } from './toolchain.js'

type GivenPassword = string | (() => string | Promise<string>)

interface OrmSection {
  readonly contract: {
    readonly source: { readonly format?: string; readonly inputs?: readonly string[] }
    readonly output: string
  }
  readonly migrations: { readonly dir: string }
  readonly extensions?: readonly { readonly id: string }[]
  readonly db?: { readonly connection?: string | { readonly url: string; readonly password?: GivenPassword } }
}

interface ConfigLoader {
  loadConfigForSections(path: string, sections: readonly string[]): Promise<PrismaResult<OrmSection>>
  expandContractInputs(patterns: readonly string[] | undefined): Promise<readonly string[]>
}

interface ControlApi {
  createControlClient(config: OrmSection): {
    emit(options: { contractConfig: unknown }): Promise<PrismaResult<{ readonly contractJson: string }>>
  }
}

/** What a configuration says besides its database. Paths are absolute. */
export interface ContractLayout {
  /** The files in which the contract is written. */
  readonly sources: readonly string[]
  /** The emitted `contract.json`. */
  readonly output: string
  readonly migrations: string
  readonly extensions: readonly string[]
  /** The contract as its sources stand, or what Prisma has against them. */
  readonly compiled: { readonly contract: CompiledContract } | { readonly problems: readonly string[] }
}

const SECTIONS = ['family', 'target', 'adapter', 'extensions', 'contract', 'migrations', 'db']

export async function readConfigFile(path: string): Promise<ConfigReading> {
  const loader = await importPrisma<ConfigLoader>('@prisma/orm-toolchain/config-loader')
  const loaded = await loader.loadConfigForSections(path, SECTIONS)
  if (!loaded.ok) throw new Error(sentencesOf(loaded.failure).join(': '))
  const config = loaded.value
  const details: ContractLayout = {
    sources: await loader.expandContractInputs(config.contract.source.inputs),
    output: config.contract.output,
    migrations: config.migrations.dir,
    extensions: (config.extensions ?? []).map(({ id }) => id),
    compiled: await compile(config),
  }
  const url = await urlOf(config)
  return { connection: url ? { url, folder: dirname(path) } : undefined, details }
}

async function compile(config: OrmSection): Promise<ContractLayout['compiled']> {
  const { createControlClient } = await importPrisma<ControlApi>('@prisma/orm-toolchain/cli/control-api')
  try {
    const emitted = await createControlClient(config).emit({ contractConfig: config.contract })
    if (!emitted.ok) return { problems: sentencesOf(emitted.failure) }
    return { contract: JSON.parse(emitted.value.contractJson) as CompiledContract }
  } catch (error) {
    // A command that needs only the database must not fail for the contract.
    return { problems: sentencesOf(error as Error) }
  }
}

/** A password may be given beside the URL, also by a function that fetches a short-lived one. */
async function urlOf({ db }: OrmSection): Promise<string | undefined> {
  if (typeof db?.connection !== 'object') return db?.connection
  const { url, password } = db.connection
  if (password === undefined) return url
  const whole = new URL(url)
  whole.password = encodeURIComponent(typeof password === 'function' ? await password() : password)
  return whole.href
}
