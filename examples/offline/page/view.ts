// Fills in the page's templates.
import type { ShownConflict, Side } from './conflicts.ts'
import { type Contact, keyText } from './contacts.ts'

export type RowState = 'synced' | 'queued' | 'conflict'

export function find<E extends HTMLElement = HTMLElement>(
  selector: string,
  within: ParentNode = document,
): E {
  const element = within.querySelector<E>(selector)
  if (!element) throw new Error(`The page has no ${selector}.`)
  return element
}

function copyOf(template: string): HTMLElement {
  return find<HTMLTemplateElement>(template).content.firstElementChild?.cloneNode(true) as HTMLElement
}

export function contactRow(
  contact: Contact,
  state: RowState,
  { edit, remove }: { edit(): void; remove(): void },
): HTMLElement {
  const row = copyOf('#contact')
  const name = contact.name ?? ''
  const initials = name.split(/\s+/, 2).map((word) => [...word][0] ?? '')
  find('.avatar', row).textContent = initials.join('').toUpperCase()
  find('.name', row).textContent = name
  find('.note', row).textContent = contact.note ?? ''
  find('.key', row).textContent = keyText(contact)
  find('.state', row).textContent = state
  row.dataset.state = state
  find('.edit', row).onclick = edit
  find('.remove', row).onclick = remove
  return row
}

export function conflictCard(conflict: ShownConflict, keep: (side: Side) => void): HTMLElement {
  const card = copyOf('#conflict')
  find('.key', card).textContent = conflict.key
  find('.reason', card).textContent = conflict.reason
  for (const side of ['mine', 'theirs'] as const) {
    const column = find(`.${side}`, card)
    for (const field of ['name', 'note'] as const) {
      const cell = find(`.${field}`, column)
      cell.textContent = conflict[side] ? conflict[side][field] || '(empty)' : '(no such contact)'
      cell.classList.toggle('differs', (conflict.mine?.[field] || '') !== (conflict.theirs?.[field] || ''))
    }
    find('button', column).onclick = () => keep(side)
  }
  return card
}
