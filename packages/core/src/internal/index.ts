export {
  type ColumnSpec,
  DEFINITION,
  type Definition,
  definitionOf,
  type KeySource,
  type TimeLayout,
  type ValueType,
} from '../definition.js'
