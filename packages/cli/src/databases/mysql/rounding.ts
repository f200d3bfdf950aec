import { type Culprit, lacking, ROUNDS, setTo, uses } from '../../doctor/rounding.js'
import { constantOf } from '../../source/constants.js'
import type { SourceFile } from '../../source/source-file.js'

export function culpritsIn(file: SourceFile, adapted: boolean): Culprit[] {
  return [
    ...setTo(file, 'supportBigNumbers', /^false$/, 'true'),
    ...setTo(file, 'bigIntAsNumber', /^true$/, 'false'),
    ...(adapted ? [] : mysql2Defaults(file)),
  ]
}

function mysql2Defaults(file: SourceFile): Culprit[] {
  if (!uses(file, 'mysql2') || /supportBigNumbers|typeCast/.test(file.text)) return []
  const effect = `opens mysql2 without supportBigNumbers, and so ${ROUNDS}`
  return file.callsTo(/^create(Pool|Connection)$/).flatMap(({ arguments: [given] }) => {
    const settings = constantOf(file, given)
    if (!given || !settings) return []
    if (!/^(["'`]|process\.env\b)/.test(file.textOf(settings)))
      return lacking(file, given, 'supportBigNumbers: true', effect)
    return { node: given, effect, replacement: `{ uri: ${file.textOf(given)}, supportBigNumbers: true }` }
  })
}
