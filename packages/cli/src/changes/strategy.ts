import type { Strategy } from '@keywright/core'
import { buildStrategy, parseStrategy, type StrategyCall } from '@keywright/core/internal'
import { usageError } from '../terminal/usage-error.js'

export interface TargetStrategy {
  readonly call: StrategyCall
  readonly strategy: Strategy
}

/** Reads `--to`, which is parsed and never evaluated. */
export function readStrategy(text: string): TargetStrategy {
  // Shells strip the quotes of typeid("user").
  const spelled = text
    .trim()
    .replace(/^(typeid\()(\w+)/i, '$1"$2"')
    .replace(/^(uuidv\d|ulid|tsid|typeid|snowflake|flake53|hilo)\b/i, (name) => name.toLowerCase())
  const call = parseStrategy(spelled)
  if (call.args.some((argument) => typeof argument === 'object' && argument !== null && 'node' in argument)) {
    throw usageError(
      '--to takes no node, as every replica would share it. Leave it out, and nodes are leased.',
    )
  }
  return { call, strategy: buildStrategy(call) }
}
