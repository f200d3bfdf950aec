// Runs Prisma 8's own commands in a loading process, which gives them the project's variables. One process serves
// all the commands of a migration, as Prisma takes seconds to start.
import { pathToFileURL } from 'node:url'
import type { ImportFile, LiveReading } from '../../loading/loaded-config.js'
import { DATABASE } from '../dialects.js'
import { importPrisma } from '../toolchain.js'

/** What a command printed, and how it ended. */
export interface CommandOutput {
  readonly status: number
  readonly text: string
}

interface MigrationModule {
  readonly MigrationCLI: {
    run(url: string, migration: unknown, options: { argv: readonly string[] }): Promise<number>
  }
}

export async function readConfigFile(config: string, importFile: ImportFile): Promise<LiveReading> {
  // The user did not type these commands, so Prisma is not to report them.
  process.env.PRISMA_DISABLE_TELEMETRY = '1'

  const command = async (args: readonly string[]): Promise<number> => {
    const { runOrmBin } = await importPrisma<{ runOrmBin(): Promise<void> }>('@prisma/orm-toolchain/cli')
    process.argv = [process.execPath, 'prisma', ...args, '--config', config, '--json']
    await runOrmBin()
    return Number(process.exitCode ?? 0)
  }
  /** What "node migration.ts" does. */
  const emitMigration = async ([path = '']: readonly string[]): Promise<number> => {
    const { MigrationCLI } = await importPrisma<MigrationModule>(`${DATABASE.module}/migration`)
    const { default: migration } = await importFile(path)
    const argv = [process.execPath, path, '--config', config]
    return MigrationCLI.run(pathToFileURL(path).href, migration, { argv })
  }
  return {
    answer: ({ method, args }) =>
      captured(() => (method === 'command' ? command : emitMigration)(args as string[])),
  }
}

async function captured(run: () => Promise<number>): Promise<CommandOutput> {
  let text = ''
  const write = (chunk: string | Uint8Array): boolean => {
    text += chunk
    return true
  }
  process.stdout.write = write
  process.stderr.write = write
  const status = await run()
  return { status, text }
}
