import { type AnyChange, changes, type Flag, isSuspectsRefusal } from '@keywright/migrate/internal'
import { type Command, Option } from 'commander'
import { type CommonOptions, examples, type Run, start } from '../commands/command.js'
import { withDatabase } from '../databases/connect.js'
import { detectOrms, ORM_NAMES, readOrmName, requireOrm } from '../orms/detect.js'
import { configFlag } from '../terminal/command-line.js'
import { assertCanConfirm, type ConfirmOptions, hasTerminal } from '../terminal/confirm.js'
import { DetailedRefusal } from '../terminal/refusal.js'
import { usageError } from '../terminal/usage-error.js'
import { asGenerated } from './former-suffix.js'
import { assertOnlineIfPaced, type OnlineFlags, onlineFlags } from './online.js'
import { readStrategy, type TargetStrategy } from './strategy.js'
import {
  adviceLines,
  askAbout,
  commandLines,
  type Invocation,
  type Settlement,
  suspectsJson,
} from './suspects.js'
import { openWorkspace, type Workspace } from './workspace.js'

interface ChangeCommand<Options> {
  readonly name: string
  readonly summary: string
  /** Whether the command cannot do without knowing the project's ORM. */
  readonly needsOrm?: boolean
  /** Whether it changes the database, and so asks first. */
  readonly changesDatabase?: boolean
  /** Further options, which may come before or after the change. */
  options(command: Command): Command
  action(workspace: Workspace, run: Run<Options>): Promise<void>
}

interface ChangeOptions extends CommonOptions, ConfirmOptions, OnlineFlags, Settlement {
  readonly to?: string
  readonly orm?: string
  readonly out?: string
}

/** Registers a command with each change as a subcommand. */
export function addChangeCommand<Options extends object>(
  program: Command,
  spec: ChangeCommand<Options>,
): void {
  const parent = spec
    .options(onlineFlags(program.command(spec.name)))
    .description(spec.summary)
    .usage('<change> [options]')
  parent.option('--verbose', 'list each step, with its lock')
  parent.option('--orm <name>', `${ORM_NAMES.join(', ')} (default: the project's)`, readOrmName)
  parent.commandsGroup('Changes:').helpCommand(false)
  const exampleOf = ({ kind, usage }: AnyChange): string => `${spec.name} ${kind} ${usage.example}`
  examples(parent, changes.map(exampleOf))
  for (const each of changes) {
    const { kind, usage } = each
    const command = parent.command(`${kind} ${usage.operands}`).description(usage.summary)
    for (const flag of usage.flags) command.addOption(optionOf(flag))
    examples(command, [exampleOf(each)])
    command.action(async () => {
      const run = start<Options>(command)
      const options: ChangeOptions = run.options
      assertOnlineIfPaced(options)
      const target = options.to === undefined ? undefined : readTarget(options.to)
      const orm = options.orm ?? (spec.needsOrm ? requireOrm(run.project) : ormToRead(run, each))
      const args = [...configFlag(options.config), ...program.args, ...(options.json ? ['--json'] : [])]
      const typed = { args, url: options.url }
      await untilSettled({ ...typed, also: options.also, leave: options.leave }, run, (invocation) => {
        const { to: _typed, ...own } = command.opts()
        const flags = { ...own, also: invocation.also, leave: invocation.leave, to: target?.strategy }
        // Fields without a value stay out, as code asks whether a request has one.
        const given = Object.entries(flags).filter(([, value]) => value !== undefined)
        const change = usage.request(command.args.flatMap(split), Object.fromEntries(given))
        if (spec.changesDatabase) assertCanConfirm(spec.name, options)
        const request = { change, target, orm, online: options.online, suffix: options.suffix, invocation }
        const newFile = spec.changesDatabase ? 'create' : 'empty'
        const missingFile = each.onlyOwnTables ? newFile : undefined
        return withDatabase(run.project, { ...run.options, missingFile }, async (database) =>
          spec.action(
            await asGenerated(await openWorkspace(run.project, database, request, options.out)),
            run,
          ),
        )
      })
    })
  }
}

/** Runs `attempt`, and again with the user's answers each time that it is refused for its suspects. */
async function untilSettled(
  invocation: Invocation,
  { terminal }: Run,
  attempt: (invocation: Invocation) => Promise<void>,
): Promise<void> {
  for (let current = invocation; ; ) {
    try {
      return await attempt(current)
    } catch (error) {
      if (!isSuspectsRefusal(error)) throw error
      const { message, suspects } = error
      if (!hasTerminal())
        throw new DetailedRefusal([message, ...adviceLines(current, suspects)].join('\n'), {
          suspects: suspectsJson(suspects),
        })
      current = { ...current, ...(await askAbout(suspects, current)) }
      terminal.progress(['With these answers, the command is:', ...commandLines(current, current)].join('\n'))
    }
  }
}

/** The one ORM whose schema is here. Without one a change works from the database alone, and may miss references. */
function ormToRead({ project, terminal }: Run, { followsReferences }: AnyChange): string | undefined {
  const listed = detectOrms(project)
  const found = listed.filter((orm) => !orm.lacksSchema?.(project)).map(({ name }) => name)
  if (found.length === 1) return found[0]
  const title = listed[0]?.title
  if (title && followsReferences) {
    terminal.progress(
      found.length > 1
        ? `warning: the project has ${found.join(' and ')}, so no schema is read. Pass --orm to follow the references that only a schema shows.`
        : `warning: the package uses ${title} and holds no ${title} schema. Run the command beside the schema to follow the references that only it shows.`,
    )
  }
  return undefined
}

function readTarget(text: string): TargetStrategy {
  if (/^\s*uuidv8\b/i.test(text)) {
    throw usageError(
      'A uuidv8 key holds the node number of the process that made it, and a migration or a schema has none. Choose uuidv7, whose column also takes uuidv8({ node }) keys from your code.',
    )
  }
  const target = readStrategy(text)
  if (
    target.call.args.some(
      (argument) => typeof argument === 'object' && argument !== null && 'node' in argument,
    )
  )
    throw usageError(
      '--to takes no node, as every replica would share it. Leave it out, and each process gets its own from the database.',
    )
  return target
}

/** Splits at commas, but for those inside quotes or in the value of a `where`. */
function split(list: string): string[] {
  return (
    list.match(/(?:"[^"]*"|`[^`]*`|\swhere\s[^=]*=\s*(?:'(?:[^']|'')*'(?=\s*(?:,|$))|.*)|[^,])+/gis) ?? []
  )
    .map((name) => name.trim())
    .filter(Boolean)
}

function optionOf({ flags, help, required = false, many }: Flag): Option {
  const option = new Option(flags, help).makeOptionMandatory(required)
  return many
    ? option.argParser((value, earlier: string[] = []) => [
        ...earlier,
        ...(many === 'list' ? split(value) : [value]),
      ])
    : option
}
