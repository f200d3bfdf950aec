import { spawn } from 'node:child_process'
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { onTestFinished, vi } from 'vitest'
import { cacheFolder, root } from '../harness/folders.ts'
import { createDatabase, type DatabaseKind, databaseKinds, type OrmName, orms } from '../harness/index.ts'

export const bin = join(root, 'packages/cli/bin/keywright.js')

export function start(cwd: string, command: string[], env: Record<string, string> = {}) {
  const child = spawn(command[0]!, command.slice(1), {
    cwd,
    env: { ...process.env, DATABASE_URL: '', ...env },
  })
  const output = { stdout: '', stderr: '' }
  child.stdout.on('data', (chunk) => (output.stdout += chunk))
  child.stderr.on('data', (chunk) => (output.stderr += chunk))
  const done = new Promise<typeof output & { status: number | null }>((resolve, reject) => {
    child.on('error', reject).on('close', (status) => resolve({ ...output, status }))
  })
  return { child, output, done }
}

export function node(cwd: string, args: string[], env?: Record<string, string>) {
  const { child, done } = start(cwd, [process.execPath, ...args], env)
  child.stdin.end()
  return done
}

/** Runs the built command. A string is split at spaces. */
export const keywright = (cwd: string, args: string | string[], env?: Record<string, string>) =>
  node(cwd, [bin, ...(typeof args === 'string' ? args.split(' ').filter(Boolean) : args)], env)

/** The built command inside this process, which saves loading it each time. Calls must not overlap. */
export async function inProcess(cwd: string, args: string | string[]) {
  const { runProgram } = await import(pathToFileURL(join(root, 'packages/cli/dist/program.js')).href)
  const output = { stdout: '', stderr: '' }
  const spies = (['stdout', 'stderr'] as const).map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => {
      output[name] += text
      return true
    }),
  )
  const home = process.cwd()
  process.chdir(cwd)
  vi.stubEnv('DATABASE_URL', undefined)
  // PGlite sets this too, whenever an earlier test of this worker used it.
  process.exitCode = undefined
  try {
    await runProgram(typeof args === 'string' ? args.split(' ').filter(Boolean) : args)
    return { ...output, status: process.exitCode ?? 0 }
  } finally {
    for (const spy of spies) spy.mockRestore()
    vi.unstubAllEnvs()
    process.chdir(home)
    process.exitCode = undefined
  }
}

/** The JSON document of a command that has to succeed. */
export async function json(cwd: string, args: string) {
  const { status, stdout, stderr } = await inProcess(cwd, `${args} --json`)
  if (status !== 0) throw new Error(`keywright ${args} gave ${status}: ${stderr}`)
  return JSON.parse(stdout)
}

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

/** Lets the projects import `keywright`. Every other package comes from the repository above them. */
function install() {
  for (const name of ['package.json', 'entry']) {
    try {
      symlinkSync(join(root, name), join(cacheFolder('cli/node_modules/keywright'), name))
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
    }
  }
}

export function newProject(files: Record<string, string | Buffer> = {}, dependencies: string[] = []) {
  install()
  const folder = mkdtempSync(join(cacheFolder('cli'), 'project-'))
  const manifest = {
    type: 'module',
    dependencies: Object.fromEntries(dependencies.map((name) => [name, '*'])),
  }
  writeFiles(folder, { 'package.json': JSON.stringify(manifest), ...files })
  return folder
}

/** A project that is removed after the test. */
export function testProject(...args: Parameters<typeof newProject>) {
  const folder = newProject(...args)
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export async function testDatabase(kind: DatabaseKind, script?: string) {
  const database = await createDatabase(kind)
  onTestFinished(database.drop)
  if (script) await database.exec(script)
  return database
}

export const read = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8')

/** Text as Windows editors save it. */
export const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`

/** Every file and folder of a project, with its text. */
export function contents(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()
  const textOf = (path: string) => (statSync(path).isDirectory() ? '' : readFileSync(path, 'utf8'))
  return Object.fromEntries(names.map((name) => [name, textOf(join(folder, name))]))
}

/** The databases of this run among `kinds`, if it includes the ORM. */
export const kindsFor = (orm: OrmName, ...kinds: DatabaseKind[]) =>
  databaseKinds.filter((kind) => orms.includes(orm) && kinds.includes(kind))
