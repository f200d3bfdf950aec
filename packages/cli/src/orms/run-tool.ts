import { type ExecFileOptions, execFile } from 'node:child_process'
import { join } from 'node:path'
import { stripVTControlCharacters as plain } from 'node:util'
import { readManifest } from '../project/project.js'

interface ToolOutput {
  readonly stdout: string
  readonly stderr: string
  /** What it said of its failure. Absent if it exited with 0. */
  readonly failure: string | undefined
}

/** Runs an ORM's own command, which is a script for Node. It gets no input, so it cannot wait for an answer. */
export function runTool(command: readonly string[], options: ExecFileOptions): Promise<ToolOutput> {
  const settings = { ...options, maxBuffer: 2 ** 26, encoding: 'utf8' } as const
  return new Promise((resolve) => {
    const child = execFile(process.execPath, command, settings, (error, stdout, stderr) => {
      const failure = error ? plain(stderr.trim() || error.message) : undefined
      resolve({ stdout: plain(stdout), stderr: plain(stderr), failure })
    })
    child.stdin?.end()
  })
}

/** The script behind a package's command. */
export function binOf(folder: string, command: string, usual: string): string {
  return join(folder, readManifest(join(folder, 'package.json')).bin?.[command] ?? usual)
}
