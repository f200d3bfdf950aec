// Fails if the source breaks a rule of docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs'
import { join, sep } from 'node:path'
import { root } from '../test/harness/folders.ts'
import { findViolations } from './structure/rules.ts'
import { readSource, type Source } from './structure/source.ts'

const packages: string = join(root, 'packages')

const sources: Source[] = readdirSync(packages).flatMap((name) =>
  readdirSync(join(packages, name, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => [name, 'src', ...file.split(sep)].join('/'))
    .map((path) => readSource(path, readFileSync(join(packages, path), 'utf8'))),
)

const violations: string[] = findViolations(sources)
for (const violation of violations) console.error(`packages/${violation}`)
if (violations.length > 0) process.exitCode = 1
