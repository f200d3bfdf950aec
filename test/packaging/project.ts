import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { root } from '../harness/index.ts'

/** npm tells its scripts where its own project is, which a nested npm must not inherit. */
const ownEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_config_(local_)?prefix|npm_package_|NODE_PATH)/i.test(name),
  ),
)

/** Runs a program and returns its standard output. A failure shows all that it printed. */
export async function run(cwd: string, [program, ...args]: string[], env: NodeJS.ProcessEnv = {}) {
  const options = { cwd, env: { ...ownEnvironment, ...env }, maxBuffer: 2 ** 26 }
  const { stdout } = await promisify(execFile)(program!, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
  return stdout
}

/** One of this repository's development tools. */
export const tool = (name: string) => join(root, 'node_modules/.bin', name)

/** A user's empty project, outside the repository so that nothing resolves by accident. */
export class Project {
  readonly folder = mkdtempSync(join(tmpdir(), 'keywright-project-'))

  constructor() {
    this.write('package.json', JSON.stringify({ name: 'user', version: '1.0.0', private: true }))
  }

  write(file: string, text: string): void {
    mkdirSync(dirname(join(this.folder, file)), { recursive: true })
    writeFileSync(join(this.folder, file), text)
  }

  run(command: string[], env?: NodeJS.ProcessEnv): Promise<string> {
    return run(this.folder, command, env)
  }

  install(source: string, env?: NodeJS.ProcessEnv): Promise<string> {
    return this.run(['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source], env)
  }

  /** Runs the repository's `prisma generate` on schema.prisma, without the native schema engine. */
  generatePrisma(): Promise<string> {
    return this.run([tool('prisma'), 'generate', '--schema', 'schema.prisma'], {
      PATH: this.bin('') + delimiter + process.env.PATH,
      CHECKPOINT_DISABLE: '1',
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
    })
  }

  /** Lends the project packages that this repository has installed already. */
  link(...names: string[]): void {
    for (const name of names) {
      const target = join(this.folder, 'node_modules', name)
      mkdirSync(dirname(target), { recursive: true })
      symlinkSync(join(root, 'node_modules', name), target, 'junction')
    }
  }

  /** An installed command. */
  bin(name: string): string {
    return join(this.folder, 'node_modules/.bin', name)
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true })
  }
}
