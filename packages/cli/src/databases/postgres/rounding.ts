import { type Culprit, ROUNDS, setTo } from '../../doctor/rounding.js'
import { constantOf } from '../../source/constants.js'
import type { SourceFile } from '../../source/source-file.js'
import { type Node, startOf } from '../../source/syntax.js'

export function culpritsIn(file: SourceFile): Culprit[] {
  return [...setTo(file, 'parseInt8', /^true$/, 'false'), ...typeParsers(file)]
}

function typeParsers(file: SourceFile): Culprit[] {
  return file.callsTo(/^setTypeParser$/).flatMap((node) => {
    const [type, parser] = [node.arguments[0], node.arguments.at(-1)].map((each) => constantOf(file, each))
    if (!type || !parser || !/^20$|\bINT8$/i.test(file.textOf(type))) return []
    const code = file.textOf(parser)
    const rounds =
      /\b(Number|parseInt|parseFloat)\b|=>\s*\+/.test(code) && !/SafeInteger|SAFE_INTEGER/.test(code)
    const kept = file.textOf(node).slice(0, startOf(node.arguments.at(-1) as Node) - startOf(node))
    return rounds ? { node, effect: ROUNDS, replacement: `${kept}String)` } : []
  })
}
