import type { Command } from 'commander'
import type { InitOptions } from '../init/init.js'
import { listOrms } from '../orms/detect.js'
import { type ListedOrm, ORMS } from '../orms/index.js'
import { usageError } from '../terminal/usage-error.js'
import { examples, start } from './command.js'

export function addInit(program: Command): void {
  const command = program
    .command('init [folder]')
    .description("add Keywright to the project's code, and write the migration for its own tables")
    .option('--orm <name>', `${listOrms('name', 'or')} (default: the project's)`, ormOf)
    .option('--dry-run', 'show the edits, and write nothing')
    .option('-y, --yes', 'do not ask')
    .action(async (folder: string | undefined) => {
      const { init } = await import('../init/init.js')
      await init(folder, start<InitOptions>(command))
    })
  examples(command, ['init', 'init --dry-run', 'init packages/db --yes'])
}

function ormOf(text: string): ListedOrm {
  const orm = ORMS.find(({ name }) => name === text.trim().toLowerCase())
  if (orm) return orm
  throw usageError(
    `init takes --orm ${listOrms('name', 'or')}, and not "${text}". For plain SQL, run "keywright generate setup --orm sql".`,
  )
}
