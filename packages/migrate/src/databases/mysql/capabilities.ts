import type { Capabilities } from '../../catalog/capabilities.js'
import { generators } from './generators.js'
import { ownTriggers } from './own-triggers.js'

export const capabilities: Capabilities = {
  enforcesTypes: true,
  integersHave64Bits: false,
  convertsArguments: true,
  hasBinaryUuids: true,
  foreignKeysNeedEqualTypes: true,
  foreignKeysFreezeColumns: true,
  foreignKeysFollowPrimaryKey: false,
  foreignKeysCanClearSomeColumns: false,
  indexesForeignKeys: true,
  restrictIsNoAction: true,
  generatorNeeds: 'start-of-index',
  generators,
  ownTriggers,
  tracksDependencies: false,
}
