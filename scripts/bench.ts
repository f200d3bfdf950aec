// Runs the benchmarks one after another: all, or those whose name holds the first argument.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const SUFFIX: string = '.bench.ts'
const folder: string = fileURLToPath(new URL('../bench/', import.meta.url))

function main(args: readonly string[]): number {
  const [filter = '', ...options] = args[0]?.startsWith('-') ? ['', ...args] : args
  const names = readdirSync(folder)
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => file.slice(0, -SUFFIX.length))
  const chosen = names.filter((name) => name.includes(filter.toLowerCase()))
  if (chosen.length === 0) {
    console.error(`No benchmark is named "${filter}". Choose from: ${names.join(', ')}.`)
    return 2
  }
  const failed = chosen.filter((name) => {
    console.log(`\n# ${name}`)
    const command = ['--import', 'tsx', folder + name + SUFFIX, ...options]
    return spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0
  })
  if (failed.length > 0) console.error(`\nFailed: ${failed.join(', ')}.`)
  return failed.length > 0 ? 1 : 0
}

process.exitCode = main(process.argv.slice(2))
