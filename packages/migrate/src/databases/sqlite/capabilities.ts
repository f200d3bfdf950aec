import type { Capabilities } from '../../catalog/capabilities.js'
import { generators } from './generators.js'
import { ownTriggers } from './own-triggers.js'

export const capabilities: Capabilities = {
  enforcesTypes: false,
  integersHave64Bits: true,
  convertsArguments: true,
  ignoresCase: ({ collation }) => collation?.toLowerCase() === 'nocase',
  bytewise: () => ({ collation: undefined }),
  usesTargetCollation: true,
  foreignKeysFollowPrimaryKey: true,
  generatorNeeds: 'integer-primary-key',
  generators,
  ownTriggers,
}
