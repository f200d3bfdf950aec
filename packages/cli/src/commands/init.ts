import type { Command } from 'commander'
import type { InitOptions } from '../init/init.js'
import { usageError } from '../terminal/usage-error.js'
import { examples, start } from './command.js'

export function addInit(program: Command): void {
  const command = program
    .command('init [folder]')
    .description("wire Keywright into the project's code, and write the setup migration")
    .option('--orm <name>', "prisma, typeorm or drizzle (default: the project's)", ormOf)
    .option('--dry-run', 'show the edits, and write nothing')
    .option('-y, --yes', 'do not ask')
    .action(async (folder: string | undefined) => {
      const { init } = await import('../init/init.js')
      await init(folder, start<InitOptions>(command))
    })
  examples(command, ['init', 'init --dry-run', 'init packages/db --yes'])
}

function ormOf(text: string): string {
  const name = text.trim().toLowerCase()
  if (/^(prisma|typeorm|drizzle)$/.test(name)) return name
  throw usageError(
    `init takes --orm prisma, typeorm or drizzle, and not "${text}". For plain SQL, run "keywright generate setup --orm sql".`,
  )
}
