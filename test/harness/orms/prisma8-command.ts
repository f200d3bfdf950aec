import { execFile } from 'node:child_process'
import { promisify } from 'node:util'

const RUN =
  "import { runOrmBin } from '@prisma/orm-toolchain/cli'; process.argv.splice(1, 0, 'prisma'); await runOrmBin()"

/** Runs Prisma 8's own command in a folder inside the repository. Rejects with what it printed. */
export async function prisma8(folder: string, command: string, url = ''): Promise<string> {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '--eval', RUN, ...command.split(' ')],
    {
      cwd: folder,
      env: { ...process.env, DO_NOT_TRACK: '1', DATABASE_URL: url },
    },
  ).catch((error) => {
    throw new Error(`prisma ${command} failed:\n${error.stdout}${error.stderr}`)
  })
  return stdout
}
