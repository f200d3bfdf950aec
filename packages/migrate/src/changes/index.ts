// The registry of changes.
import { KeywrightError } from '@keywright/core'
import type { Catalog } from '../catalog/catalog.js'
import { type AddKeyRequest, addKey } from './add-key.js'
import { type AddVersionRequest, addVersion } from './add-version.js'
import { type AdoptRequest, adopt } from './adopt.js'
import type { Change, DraftedChange } from './change.js'
import { type CompositeKeyRequest, compositeKey } from './composite-key.js'
import { passToChildren } from './draft/children.js'
import { Draft } from './draft/draft.js'
import { type KeyMapRequest, keyMap } from './key-map.js'
import { type RekeyRequest, rekey } from './rekey.js'
import type { PlanOptions } from './request.js'
import { type SetupRequest, setup } from './setup.js'
import { type WidenRequest, widen } from './widen.js'

export type AnyChange = Change<ChangeRequest, object>

export const changes: readonly AnyChange[] = [
  setup,
  addVersion,
  widen,
  adopt,
  rekey,
  addKey,
  compositeKey,
  keyMap,
]

export type ChangeRequest =
  | SetupRequest
  | AddVersionRequest
  | WidenRequest
  | AdoptRequest
  | RekeyRequest
  | AddKeyRequest
  | CompositeKeyRequest
  | KeyMapRequest

export function changeOf({ kind }: { readonly kind: string }): AnyChange {
  const change = changes.find((each) => each.kind === kind)
  if (!change) throw new KeywrightError('INVALID_OPTION', `There is no change "${kind}".`)
  return change
}

/** Works a change out for a schema. It reads no rows and has no effects. Throws `MIGRATION_REFUSED`. */
export function draftChange(catalog: Catalog, request: ChangeRequest, options: PlanOptions): DraftedChange {
  const draft = new Draft(catalog, options)
  const wanted = changeOf(request).draft(draft, request)
  passToChildren(draft, wanted.keys)
  return { ...wanted, request, draft }
}
