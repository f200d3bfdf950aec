import type { Strategy } from '@keywright/core'
import { buildStrategy, parseStrategy, type StrategyCall } from '@keywright/core/internal'

export interface TargetStrategy {
  readonly call: StrategyCall
  readonly strategy: Strategy
}

/** Reads a strategy as it is typed on the command line. It is parsed and never evaluated. */
export function readStrategy(text: string): TargetStrategy {
  // Shells strip the quotes of typeid("user").
  const spelled = text
    .trim()
    .replace(/^(typeid\()(\w+)/i, '$1"$2"')
    .replace(/^(uuidv\d|ulid|cuid2|nanoid|tsid|typeid|snowflake|flake53|hilo)\b/i, (name) =>
      name.toLowerCase(),
    )
  const call = parseStrategy(spelled)
  return { call, strategy: buildStrategy(call) }
}
