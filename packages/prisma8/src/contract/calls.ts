/** What a call in a contract means. Both `contract emit` and the client read calls here. */
import { KeywrightError, type Strategy } from '@keywright/core'
import { buildStrategy, checkOptions, type StrategyCall } from '@keywright/core/internal'

export type NamedStrategies = Readonly<Record<string, Strategy>>

/** Whether `version(...)` demands a version of every write. */
export function isRequired({ args }: StrategyCall): boolean {
  const options = (args[0] ?? {}) as { readonly required?: unknown }
  checkOptions('version', options, ['required'])
  const { required = false } = options
  if (typeof required === 'boolean') return required
  throw new KeywrightError('INVALID_OPTION', 'The option "required" of version() is true or false.')
}

export function strategyOf(call: StrategyCall, strategies: NamedStrategies): Strategy {
  if (call.name !== 'use') return buildStrategy(call)
  const name = String(call.args[0])
  if (Object.hasOwn(strategies, name)) return strategies[name] as Strategy
  const quoted = JSON.stringify(name)
  throw new KeywrightError(
    'INVALID_OPTION',
    `there is no strategy for use(${quoted}). Call withKeywright(postgres, { strategies: { ${quoted}: ... } }).`,
  )
}
