import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { cacheFolder, root, sharedFolder } from '../../test/harness/folders.ts'
import { installAddon } from './addons.ts'
import type { Pass } from './passes.ts'
import { runOrExit } from './programs.ts'

const COPIED: readonly string[] = [
  'docs',
  'entry',
  'examples',
  'packages',
  'test',
  'package.json',
  'tsconfig.base.json',
  'tsconfig.json',
  'vitest.config.ts',
]

/**
 * A copy of the built repository whose `node_modules` holds the other versions, so that tests, adapters, workers
 * and generated code all load them as an application would.
 */
export function prepareTree(pass: Pass): string {
  const tree = join(cacheFolder(pass.name), 'keywright')
  install(tree, pass)
  for (const name of COPIED) {
    rmSync(join(tree, name), { recursive: true, force: true })
    cpSync(join(root, name), join(tree, name), { recursive: true, verbatimSymlinks: true })
  }
  lend(join(root, 'node_modules'), join(tree, 'node_modules'))
  link(sharedFolder, join(tree, '../shared'))
  return tree
}

function install(tree: string, pass: Pass): void {
  const wanted = pass.addons + readFileSync(join(pass.versions, 'package-lock.json'), 'utf8')
  const installed = join(tree, '.installed')
  if (existsSync(installed) && readFileSync(installed, 'utf8') === wanted) return
  rmSync(tree, { recursive: true, force: true })
  cpSync(pass.versions, tree, { recursive: true })
  // The drivers that the ORMs name as peers are lent from the repository.
  const flags = ['--ignore-scripts', '--legacy-peer-deps', '--prefer-offline', '--no-audit', '--no-fund']
  runOrExit(tree, ['npm', 'ci', '--prefix', tree, ...flags], process.env)
  for (const name of ['better-sqlite3', 'sqlite3']) installAddon(tree, name, pass)
  writeFileSync(installed, wanted)
}

/** Links whatever the tree did not install. Our own packages must be the copies, which load the tree's ORMs. */
function lend(from: string, to: string): void {
  for (const name of readdirSync(from)) {
    if (name === '@keywright') {
      for (const own of readdirSync(join(from, name))) link(`../../packages/${own}`, join(to, name, own))
    } else if (name.startsWith('@')) lend(join(from, name), join(to, name))
    else if (!name.startsWith('.')) link(join(from, name), join(to, name))
  }
  if (!existsSync(join(from, '.bin'))) return
  for (const name of readdirSync(join(from, '.bin')))
    link(readlinkSync(join(from, '.bin', name)), join(to, '.bin', name))
}

function link(target: string, path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) return
  mkdirSync(dirname(path), { recursive: true })
  symlinkSync(target, path)
}
