import type { Capabilities } from '../../catalog/capabilities.js'
import { generators } from './generators.js'
import { ownTriggers } from './own-triggers.js'

export const capabilities: Capabilities = {
  enforcesTypes: true,
  convertsArguments: true,
  hasBinaryUuids: true,
  foreignKeysNeedEqualTypes: true,
  foreignKeysFreezeColumns: true,
  indexesForeignKeys: true,
  restrictIsNoAction: true,
  generatorNeeds: 'start-of-index',
  generators,
  ownTriggers,
}
