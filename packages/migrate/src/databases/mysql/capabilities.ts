import type { Capabilities } from '../../catalog/capabilities.js'
import { access } from './access.js'
import { generators } from './generators.js'
import { ownTriggers } from './own-triggers.js'

export const capabilities: Capabilities = {
  access,
  enforcesTypes: true,
  convertsArguments: true,
  hasBinaryUuids: true,
  ignoresCase: ({ collation = '' }) => collation.endsWith('_ci'),
  bytewise: ({ collation }) => ({ collation: `${collation?.split('_')[0]}_bin` }),
  foreignKeysNeedEqualTypes: true,
  foreignKeysFreezeColumns: true,
  indexesForeignKeys: true,
  restrictIsNoAction: true,
  generatorNeeds: 'start-of-index',
  generators,
  ownTriggers,
}
