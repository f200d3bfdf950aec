import { type Culprit, lacking, ROUNDS, setTo, uses } from '../../doctor/rounding.js'
import { driverHosts } from '../../orms/index.js'
import { constantOf } from '../../source/constants.js'
import { originalName } from '../../source/imports.js'
import type { SourceFile } from '../../source/source-file.js'
import { optionOf } from '../../source/values.js'

export function culpritsIn(file: SourceFile, adapted: boolean): Culprit[] {
  const explicit = setTo(file, 'intMode', /^.number.$/, "'bigint'")
  return [...explicit, ...libsqlDefaults(file), ...(adapted ? [] : betterSqlite3Defaults(file))]
}

/** An ORM's adapter passes its options on to `createClient`. Its name ends in `LibSql`. */
function libsqlDefaults(file: SourceFile): Culprit[] {
  if (!['@libsql/client', ...driverHosts('libsql')].some((module) => uses(file, module))) return []
  const effect = 'opens libsql without intMode, and so fails on any integer that a number cannot hold'
  return file
    .findAll('CallExpression', 'NewExpression')
    .filter(({ callee }) => /^(createClient|\w+LibSql)$/i.test(originalName(file, callee)))
    .filter((call) => optionOf(constantOf(file, call.arguments[0]), 'url'))
    .flatMap((call) => lacking(file, call.arguments[0], "intMode: 'bigint'", effect))
}

function betterSqlite3Defaults(file: SourceFile): Culprit[] {
  const [, imported, required] =
    /import\s+(\w+)\s+from\s+["']better-sqlite3["']|(\w+)\s*=\s*require\(["']better-sqlite3["']/.exec(
      file.text,
    ) ?? []
  if (/safeIntegers/i.test(file.text)) return []
  return file
    .findAll('NewExpression')
    .filter(({ callee }) => file.textOf(callee) === (imported ?? required))
    .map((node) => ({
      node,
      effect: `opens better-sqlite3 without safe integers, and so ${ROUNDS}`,
      replacement: `${file.textOf(node)}.defaultSafeIntegers(true)`,
    }))
}
