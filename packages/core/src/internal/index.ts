export { buildStrategy } from '../annotation/build-strategy.js'
export { type Literal, parseStrategy, type StrategyCall, strategyCode } from '../annotation/parse-strategy.js'
export {
  type ColumnSpec,
  DEFINITION,
  type Definition,
  definitionOf,
  type KeySource,
  type TimeLayout,
  type ValueType,
} from '../definition.js'
export type { FactoryBackend, KeyPart, LeaseRequest, Receipt, Ticket } from '../factory-backend.js'
export { composeKey, decomposeKey, endTickOf, nodeRanges, tickAt } from '../integer/layout.js'
export { Sequencer } from '../integer/sequencer.js'
export type { NotInferred } from '../not-inferred.js'
export { checkOptions, integerOption } from '../options.js'
export { processWide } from '../process-wide.js'
export { isBytes, isDate } from '../realms.js'
export { onReset } from '../reset.js'
export { hyphenate } from '../uuid/text.js'
