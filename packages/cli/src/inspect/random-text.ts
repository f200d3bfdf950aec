import { cuid2, nanoid } from '@keywright/core'
import type { Reading } from './reading.js'

/** The first CUID: `c`, then a time, a counter, a fingerprint of the host and random digits, all in base 36. */
export function readCuid(text: string): Reading[] {
  const [, time, counter] = /^c([\da-z]{8})([\da-z]{4})[\da-z]{12}$/.exec(text) ?? []
  if (time === undefined || counter === undefined) return []
  return [
    {
      format: 'cuid',
      text,
      time: new Date(Number.parseInt(time, 36)),
      counter: Number.parseInt(counter, 36),
      layout: [],
      note: 'This is the first CUID, which its makers have replaced with CUID2.',
    },
  ]
}

/** Only of the usual length, as almost any word is a CUID2 of some length. */
export function readCuid2(input: string): Reading[] {
  const note = 'It has the shape of one. It is a hash, and tells no time.'
  return [{ format: 'cuid2', text: cuid2().parse(input), layout: [], note }]
}

/** Only of the usual size and alphabet. */
export function readNanoid(input: string): Reading[] {
  if (/^-?\d+n?$/.test(input)) return []
  const note = 'It has the shape of one. It is random, and holds no time.'
  return [{ format: 'nanoid', text: nanoid().parse(input), layout: [], note }]
}
