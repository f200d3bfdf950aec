import { define } from '../define.js'
import { checkOptions } from '../options.js'
import { randomWord } from '../random.js'
import type { Strategy } from '../strategy.js'
import { blankUuid, finishUuid, parseUuid, UUID, writeHead } from './text.js'

/** Random UUIDs, which tell nothing of their row and have no order. */
export function uuidv4(options: Record<string, never> = {}): Strategy<string> {
  checkOptions('uuidv4', options, [])
  const codes = blankUuid()
  const next = (): string => {
    writeHead(codes, (randomWord() & 0xffff) * 2 ** 32 + (randomWord() >>> 0))
    return finishUuid(codes, 4, randomWord())
  }
  return define('uuidv4', UUID, { next, format: parseUuid, parse: parseUuid })
}
