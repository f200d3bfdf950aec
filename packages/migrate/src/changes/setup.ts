import type { Change } from './change.js'

export interface SetupRequest {
  readonly kind: 'setup'
}

/** Creates Keywright's own tables. */
export const setup: Change<SetupRequest> = {
  kind: 'setup',
  usage: {
    operands: '',
    summary: "create or upgrade Keywright's own tables",
    flags: [],
    example: '',
    request: () => ({ kind: 'setup' }),
  },
  onlyOwnTables: true,
  namedTables: () => [],
  neverOnline: 'rewrites no row of yours',
  draft(draft) {
    draft.needsSetup = true
    return { title: 'setup', keys: [] }
  },
}
