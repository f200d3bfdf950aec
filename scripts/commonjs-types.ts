// Run in a built package, this gives it a second set of declarations, for CommonJS projects. Drizzle ships two sets,
// whose classes TypeScript takes for different ones, so ours must import the set that the application does.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, posix } from 'node:path'

interface Conditions {
  readonly require?: { readonly default: string }
  readonly default?: { readonly default: string }
}

const FOLDER: string = 'dist/commonjs'

rmSync(FOLDER, { recursive: true, force: true })
for (const file of readdirSync('dist', { recursive: true, encoding: 'utf8' })) {
  if (file.endsWith('.d.ts')) cpSync(join('dist', file), join(FOLDER, file))
}
writeFileSync(join(FOLDER, 'package.json'), '{ "type": "commonjs" }\n')

// The code stays one ES module, which `require` can load.
for (const entry of Object.values<Conditions>(JSON.parse(readFileSync('package.json', 'utf8')).exports)) {
  if (!entry.require || !entry.default) continue
  const code = posix.relative(dirname(entry.require.default), entry.default.default)
  writeFileSync(entry.require.default, `module.exports = require('${code}')\n`)
}
