import type { Change } from '@keywright/migrate/internal'
import { type Command, Option } from 'commander'
import { type CommonOptions, examples, type Run, start } from '../commands/command.js'
import { detectOrms, ORM_NAMES, type OrmName } from '../orms/detect.js'
import { usageError } from '../terminal/usage-error.js'
import { type ChangeOptions, changeKinds, type Flag } from './kinds.js'
import { assertOnlineIfPaced, type OnlineFlags, onlineFlags } from './online.js'
import { readStrategy, type TargetStrategy } from './strategy.js'

export interface ChangeRequest extends OnlineFlags {
  readonly change: Change
  readonly target: TargetStrategy | undefined
  /** From `--orm`, else the one that the project uses. */
  readonly orm: OrmName | undefined
}

export interface ChangeCommand<Options> {
  readonly name: string
  readonly summary: string
  /** Further options, which may come before or after the change. */
  options(command: Command): Command
  action(request: ChangeRequest, run: Run<Options>): Promise<void>
}

const FOLLOWS_REFERENCES = /^(widen|adopt|rekey|composite-key|key-map)$/

/** Registers a command with each change as a subcommand. */
export function addChangeCommand<Options extends object>(
  program: Command,
  spec: ChangeCommand<Options>,
): void {
  const parent = spec
    .options(onlineFlags(program.command(spec.name)))
    .description(spec.summary)
    .usage('<change> [options]')
  parent.addOption(
    new Option('--orm <name>', `${ORM_NAMES.join(', ')} (default: the project's)`).argParser(ormOf),
  )
  parent.commandsGroup('Changes:').helpCommand(false)
  examples(
    parent,
    changeKinds.map((kind) => `${spec.name} ${kind.name} ${kind.example}`),
  )
  for (const kind of changeKinds) {
    const command = parent.command(`${kind.name} ${kind.operands}`).description(kind.summary)
    for (const flag of kind.flags) command.addOption(optionOf(flag))
    examples(command, [`${spec.name} ${kind.name} ${kind.example}`])
    command.action(async () => {
      const run = start<Options>(command)
      const options: CommonOptions & ChangeOptions & OnlineFlags & { orm?: OrmName } = run.options
      assertOnlineIfPaced(options)
      const found = detectOrms(run.project)
      const orm = options.orm ?? (found.length === 1 ? found[0] : undefined)
      if (!orm && found.length > 1 && spec.name !== 'generate' && FOLLOWS_REFERENCES.test(kind.name)) {
        run.terminal.progress(
          `warning: the project has ${found.join(' and ')}, so no schema is read. Pass --orm to follow the references that only a schema shows.`,
        )
      }
      const target = options.to === undefined ? undefined : readStrategy(options.to)
      const change = kind.build({
        ...options,
        trigger: options.trigger ?? orm === 'drizzle',
        tables: command.args.flatMap(split),
        target,
      })
      await spec.action({ change, target, orm, online: options.online, suffix: options.suffix }, run)
    })
  }
}

/** Splits at commas outside quotes. */
function split(list: string): string[] {
  return (list.match(/(?:"[^"]*"|`[^`]*`|[^,])+/g) ?? []).map((name) => name.trim()).filter(Boolean)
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

function ormOf(text: string): OrmName {
  const name = ORM_NAMES.find((candidate) => candidate === text.trim().toLowerCase())
  if (name === undefined) throw usageError(`--orm takes ${ORM_NAMES.join(', ')}, and not "${text}".`)
  return name
}
