import type { Command } from 'commander'
import { findProject, type Project } from '../project/project.js'
import { Terminal } from '../terminal/terminal.js'

export interface CommonOptions {
  readonly url?: string
  readonly json?: boolean
}

/** What a command works with. */
export interface Run<Options = object> {
  readonly options: CommonOptions & Options
  readonly project: Project
  readonly terminal: Terminal
}

export function start<Options = object>(command: Command): Run<Options> {
  const options = command.optsWithGlobals<CommonOptions & Options & Record<string, unknown>>()
  return { options, project: findProject(process.cwd()), terminal: new Terminal(options.json === true) }
}

export function examples(command: Command, lines: readonly string[]): Command {
  return command.addHelpText(
    'after',
    `\nExamples:\n${lines.map((line) => `  keywright ${line}`.trimEnd()).join('\n')}`,
  )
}
