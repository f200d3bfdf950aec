// Ties each client's store to one caller. The tie is a receipt under the store's name, so it is made once,
// whichever instance is asked, and every later request of that store is compared with it.
import type { Claim, SyncWrite } from '../protocol/messages.js'
import { digest } from './digest.js'
import { HttpError } from './http.js'
import type { Caller } from './options.js'
import type { Sender, Service } from './service.js'
import { receiptIdOf } from './sync.js'
import { TargetRow } from './target.js'

/** Throws 403 if the store is another caller's. A `claim` makes a store that is nobody's the sender's. */
export async function assertOwner<C extends Caller>(
  service: Service<C>,
  sender: Sender<C>,
  client: string,
  claim: Claim | undefined,
): Promise<void> {
  if (claim?.caller !== undefined && claim.caller !== sender.callerId) throw notTheOwner()
  const ticket = { id: await digest('store', client), request: sender.holder }
  let receipt = await service.backend.recall(ticket.id)
  if (!receipt && claim) {
    if (!(await mayClaim(service, sender, claim))) throw notTheOwner()
    receipt = await service.backend.commit(ticket, () => ({}))
  }
  if (receipt && receipt.request !== sender.holder) throw notTheOwner()
}

/** Whether nothing that the store has done so far shows it to be another caller's. The surest sign decides. */
async function mayClaim<C extends Caller>(
  service: Service<C>,
  sender: Sender<C>,
  { proof, keys = [], writes = [] }: Claim,
): Promise<boolean> {
  if (proof !== undefined) return proof === sender.holder
  for (const { entity, value } of keys) {
    const served = service.entities.get(entity)
    const leased = served?.shape.leased
    const holder = leased && (await service.backend.holderOf(served.entity, leased.property, BigInt(value)))
    if (holder !== undefined) return holder === sender.holder
  }
  // The owner, too, may have queued a write that is refused, so one write in the sender's favour is enough.
  let anyAgainst = false
  for (const write of writes) {
    const isOwn = await isSendersOwn(service, sender, write)
    if (isOwn) return true
    if (isOwn === false) anyAgainst = true
  }
  return !anyAgainst
}

/** Whether a queued write is the sender's or another caller's, if anything tells. */
async function isSendersOwn<C extends Caller>(
  service: Service<C>,
  sender: Sender<C>,
  write: SyncWrite,
): Promise<boolean | undefined> {
  if (await service.backend.recall(await receiptIdOf(sender, write))) return true
  const target = TargetRow.of(service, sender, write)
  if ('code' in target) return undefined
  if (write.operation === 'create') {
    const holder = target.served.checkKeys === false ? undefined : await target.holder()
    return holder === undefined ? undefined : holder === sender.holder
  }
  // The answer shows that a hidden row exists, which is harmless only where keys cannot be guessed.
  const { leased, madeOffline } = target.served.shape
  if (leased || !madeOffline) return undefined
  const stored = await target.stored()
  const read = target.readValues()
  if (!stored || 'code' in read) return undefined
  return (await target.mayRead(stored)) || target.mayWrite(read.values, stored)
}

function notTheOwner(): HttpError {
  return new HttpError(
    'NOT_AUTHORIZED',
    "This client's store belongs to another caller, so nothing was done. Sign in as that caller, or give each caller a store of their own.",
  )
}
