import { refusal } from '../refusal.js'
import type { Change } from './change.js'
import type { Draft } from './draft/draft.js'
import type { Step } from './draft/step.js'

export interface SetupRequest {
  readonly kind: 'setup'
  /** The roles of the application. On MySQL each is an account: `name` or `name@host`. */
  readonly grant?: readonly string[] | undefined
}

/** Creates Keywright's own tables, and keeps them from all but the application. */
export const setup: Change<SetupRequest> = {
  kind: 'setup',
  outcome: 'Your tables stay as they are.',
  reverse: "keeps Keywright's tables, as keys could repeat without their counters",
  usage: {
    operands: '',
    summary: "create or upgrade Keywright's own tables",
    flags: [
      {
        flags: '--grant <role>',
        help: "give the application's database role the privileges that it needs on them",
        many: 'repeat',
      },
    ],
    example: '',
    request: (_tables, flags) => ({ kind: 'setup', ...flags }),
  },
  onlyOwnTables: true,
  namedTables: () => [],
  neverOnline: 'rewrites no row of yours',
  draft(draft, { grant = [] }) {
    draft.needsSetup = true
    draft.up.closing.push(...grant.map((role) => grantStep(draft, role)))
    return { title: grant.length > 0 ? `setup for ${grant.join(', ')}` : 'setup', keys: [] }
  },
}

function grantStep({ catalog }: Draft, role: string): Step {
  const { access } = catalog.capabilities
  if (!access) throw refusal('This database has no roles. Leave --grant out.')
  if (role === '' || role.toLowerCase() === 'public')
    throw refusal('--grant takes the name of the role with which the application connects.')
  return {
    kind: 'schema',
    stage: 'grant',
    sql: access.grant(role),
    reason: `Lets the role ${role} use Keywright's tables, except keywright_changes.`,
    lock: 'none',
    repeatable: true,
    undo: [],
  }
}
