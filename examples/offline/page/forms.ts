// The form for a new contact, and the editor. Neither loses what was typed.
import type { List } from '../lists.ts'
import { save } from './conflicts.ts'
import { add, type Contact, type ContactText } from './contacts.ts'
import { find } from './view.ts'

function inputsOf(form: HTMLFormElement): { name: HTMLInputElement; note: HTMLInputElement } {
  return { name: find('[name=name]', form), note: find('[name=note]', form) }
}

function textIn(form: HTMLFormElement): ContactText {
  const { name, note } = inputsOf(form)
  return { name: name.value.trim(), note: note.value.trim() }
}

function fill(form: HTMLFormElement, text: ContactText): void {
  const { name, note } = inputsOf(form)
  name.value = text.name ?? ''
  note.value = text.note ?? ''
}

export async function submitNew(list: List, form: HTMLFormElement): Promise<void> {
  const text = textIn(form)
  // Emptied at once, so that a second Enter has nothing to add.
  form.reset()
  try {
    await add(list, [text])
  } catch (error) {
    if (textIn(form).name === '') fill(form, text)
    throw error
  }
}

/** Opens the editor. `act` gets the work that its Save button starts. */
export function edit(list: List, contact: Contact, act: (work: Promise<void>) => void): void {
  const editor = find<HTMLDialogElement>('#editor')
  const form = find<HTMLFormElement>('form', editor)
  fill(form, contact)
  const before = textIn(form)

  async function submit(): Promise<void> {
    const text = textIn(form)
    // Even an empty write raises the version, and would clash with another device's edit.
    if (text.name === before.name && text.note === before.note) return
    try {
      if ((await save(list, contact, text)) === 'conflict') scrollTo({ top: 0 })
    } catch (error) {
      editor.showModal()
      throw error
    }
  }

  form.onsubmit = () => act(submit())
  find('#cancel').onclick = () => editor.close()
  editor.showModal()
}
