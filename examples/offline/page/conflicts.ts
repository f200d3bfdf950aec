// An edit can clash in two places. On the server, the client keeps it as a conflict. On this device, when the
// contact changes while its editor is open, the page keeps it as a draft. The user sees both alike.
import { uuidv7 } from 'keywright'
import { indexedDbStore, versionedStore } from 'keywright/offline'
import type { List } from '../lists.ts'
import { device } from './connection.ts'
import { add, type Contact, type ContactText, client, keyText } from './contacts.ts'
import { pull } from './exchange.ts'
import { hasCode } from './has-code.ts'

export type Side = 'mine' | 'theirs'

export interface ShownConflict {
  readonly list: List
  readonly key: string
  readonly reason: string
  readonly mine: ContactText | undefined
  readonly theirs: Contact | undefined
  keep(side: Side): Promise<void>
}

/** How long a choice waits to learn whether the server's side is still the one that was shown. */
const LAST_LOOK_MS = 2000

export const drafts = versionedStore({
  store: indexedDbStore(`drafts-${device}`),
  entities: {
    drafts: {
      key: { id: uuidv7() },
      fields: { list: 'string', key: 'string', name: 'string', note: 'string' },
    },
  },
})

/** Saves an edit of `contact` as it was shown. If it has changed since, the text becomes a conflict. */
export async function save(list: List, contact: Contact, text: ContactText): Promise<'saved' | 'conflict'> {
  try {
    await client.update(list, contact, text)
    return 'saved'
  } catch (error) {
    if (!hasCode(error, 'STALE_VERSION', 'NOT_FOUND')) throw error
    await drafts.put('drafts', { list, key: keyText(contact), ...text })
    return 'conflict'
  }
}

export async function openConflicts(): Promise<ShownConflict[]> {
  return (await Promise.all([fromDrafts(), fromServer()])).flat()
}

async function fromServer(): Promise<ShownConflict[]> {
  return (await client.conflicts()).map((conflict) => {
    const { entity: list, key, message, mine, theirs } = conflict
    async function keep(side: Side): Promise<void> {
      // Without a connection, the choice is between the two sides as they were last seen.
      await pull(list, LAST_LOOK_MS).catch(() => {})
      // "Mine" is the whole contact as shown, also the fields that this device did not edit.
      const choice = side === 'mine' && mine ? { name: mine.name, note: mine.note } : side
      await client.resolve<List>(conflict, choice)
    }
    return { list, key: keyText(key), reason: message, mine, theirs, keep }
  })
}

async function fromDrafts(): Promise<ShownConflict[]> {
  const conflicts: ShownConflict[] = []
  for (const draft of await drafts.list('drafts')) {
    const list = draft.list as List
    const key = draft.key as string
    const mine = { name: draft.name, note: draft.note }
    const contacts: Contact[] = await client.list(list)
    const theirs = contacts.find((contact) => keyText(contact) === key)
    async function keep(side: Side): Promise<void> {
      if (side === 'mine') await (theirs ? client.update(list, theirs, mine) : add(list, [mine]))
      await drafts.remove('drafts', draft)
    }
    const reason = `This contact was ${theirs ? 'changed' : 'removed'} while you were editing it.`
    conflicts.push({ list, key, reason, mine, theirs, keep })
  }
  return conflicts
}
