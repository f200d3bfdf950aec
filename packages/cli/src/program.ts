import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'
import { addAbort } from './commands/abort.js'
import { addAdvance } from './commands/advance.js'
import { addApply } from './commands/apply.js'
import { examples } from './commands/command.js'
import { addDoctor } from './commands/doctor.js'
import { addFinish } from './commands/finish.js'
import { addGenerate } from './commands/generate.js'
import { addInit } from './commands/init.js'
import { addInspect } from './commands/inspect.js'
import { addPlan } from './commands/plan.js'
import { addServe } from './commands/serve.js'
import { addStatus } from './commands/status.js'
import { addVerify } from './commands/verify.js'
import { DATABASE_HELP } from './databases/index.js'
import { reportFailure } from './terminal/failure.js'
import { Terminal } from './terminal/terminal.js'
import { usageError } from './terminal/usage-error.js'

const COMMANDS: readonly ((program: Command) => void)[] = [
  addInit,
  addPlan,
  addGenerate,
  addApply,
  addStatus,
  addVerify,
  addFinish,
  addAbort,
  addAdvance,
  addServe,
  addDoctor,
  addInspect,
]

function createProgram(args: readonly string[]): Command {
  const { version } = createRequire(import.meta.url)('../package.json') as { version: string }
  const program = new Command('keywright')
    .description('Keys for the ORM you already have: plan, generate and apply key migrations.')
    .option('--url <url>', DATABASE_HELP.url)
    .option('--config <file>', "the ORM's configuration or data source (default: the project's)")
    .option('--json', 'print one JSON document on standard output')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
  // Behind a command, `--version` is a mistake for another option, and must not end the run as if it were done.
  if (args.every((word) => word.startsWith('-') || word === 'help')) program.version(version)
  for (const add of COMMANDS) add(program)
  return examples(program, [
    'doctor',
    'plan adopt users --to flake53',
    'generate add-version users orders',
    'apply rekey --all --to uuidv7',
    'generate rekey --help',
  ])
}

/** Runs the command line and sets the exit status: 0 done, 1 failed or refused, 2 wrong usage. */
export async function runProgram(args: readonly string[]): Promise<void> {
  try {
    await createProgram(args).parseAsync(args, { from: 'user' })
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return
    const terminal = new Terminal(args.includes('--json'))
    process.exitCode = reportFailure(
      terminal,
      error instanceof CommanderError ? usageError(explain(error)) : error,
    )
  }
}

function explain({ code, message }: CommanderError): string {
  return code === 'commander.help'
    ? 'Name one of the commands or changes above.'
    : `${message.replace(/^error: /, '')}\nAdd --help to see the usage.`
}
