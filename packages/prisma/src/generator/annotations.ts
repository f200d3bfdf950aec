import { KeywrightError } from '@keywright/core'

const NAMES = ['key', 'keyRef', 'keepDefault', 'version', 'brand'] as const
type Name = (typeof NAMES)[number]

/** The text between each annotation's brackets, or `''` where it has none. */
export type Annotations = Partial<Record<Name, string>>

/** An annotation starts a line or follows another, so that prose and addresses are left alone. */
const NEXT = /^[\s/]*@(\w+)(?![\w.-])[ \t]*/

/** Reads a doc comment. Other tools' annotations are skipped, but not near misses of ours. */
export function readAnnotations(documentation = ''): Annotations {
  const found: Annotations = {}
  let rest = documentation.replaceAll('\r', '')
  while (rest) {
    const match = NEXT.exec(rest)
    if (!match) {
      const [line = ''] = rest.split('\n', 1)
      if (/(^|\s)@key(Ref)?\s*\(/.test(line) || /\s@version\s*(\(.*\))?\s*$/.test(line)) {
        throw invalid('an annotation must start its line. Move the text before it to a line of its own.')
      }
      rest = rest.slice(line.length + 1)
      continue
    }
    const word = match[1] as string
    const name = NAMES.find((each) => each === word)
    const meant = name ?? NAMES.find((each) => isNearMiss(word.toLowerCase(), each.toLowerCase()))
    if (meant !== name) throw invalid(`@${word} is no annotation of Keywright's. Did you mean @${meant}?`)
    rest = rest.slice(match[0].length)
    const end = rest.startsWith('(') ? closingBracket(rest) : 0
    if (name) {
      if (end < 0) throw invalid(`@${name}( is never closed.`)
      if (name in found) throw invalid(`@${name} is given twice.`)
      found[name] = rest.slice(1, Math.max(1, end - 1)).trim()
    }
    rest = rest.slice(Math.max(0, end))
  }
  return found
}

/** The index after the bracket that closes the first, or -1. */
function closingBracket(text: string): number {
  let depth = 0
  for (const { 0: token, index } of text.matchAll(/"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|[()]/g)) {
    if (token === '(') depth++
    if (token === ')' && --depth === 0) return index + 1
  }
  return -1
}

/** Whether one slip, or letter case alone, turns `name` into `word`. */
function isNearMiss(word: string, name: string): boolean {
  let at = 0
  while (at < word.length && word[at] === name[at]) at++
  const [left, right] = [word.slice(at), name.slice(at)]
  const swapped = left.charAt(1) + left.charAt(0) + left.slice(2)
  return [left.slice(1), swapped].includes(right) || [left, left.slice(1)].includes(right.slice(1))
}

export function invalid(message: string): KeywrightError {
  return new KeywrightError('INVALID_OPTION', message)
}
