import type { Capabilities } from '../../catalog/capabilities.js'
import { generators } from './generators.js'
import { ownTriggers } from './own-triggers.js'

export const capabilities: Capabilities = {
  enforcesTypes: false,
  integersHave64Bits: true,
  convertsArguments: true,
  hasBinaryUuids: false,
  usesTargetCollation: true,
  foreignKeysNeedEqualTypes: false,
  foreignKeysFreezeColumns: false,
  foreignKeysFollowPrimaryKey: true,
  foreignKeysCanClearSomeColumns: false,
  generatorNeeds: 'integer-primary-key',
  generators,
  ownTriggers,
  tracksDependencies: false,
}
