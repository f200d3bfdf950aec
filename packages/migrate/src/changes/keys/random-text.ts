import type { Definition } from '@keywright/core/internal'
import type { Syntax } from '../../catalog/syntax.js'
import { refusal } from '../../refusal.js'

/** With fewer, two rows of a large table could well get one key, and the migration would fail halfway. */
const FEWEST_BITS = 60
/** How much of a noise's 60 bits is used. The rest keeps the characters evenly likely. */
const USED_VALUES = 2 ** 48

/** SQL for random text, and the names of the noises that it reads. Each gives several characters, as its digits. */
export function randomTextFormat(
  syntax: Syntax,
  name: string,
  length: number,
  { first, rest }: NonNullable<Definition['alphabets']>,
): { noises: string[]; key: string } {
  const bits = Math.floor(Math.log2(first.length) + (length - 1) * Math.log2(rest.length))
  if (bits < FEWEST_BITS) {
    throw refusal(
      `These ${name} keys hold only ${bits} random bits, so two rows could get the same one. Make them long enough for ${FEWEST_BITS}, or use adopt, which keeps the old keys.`,
    )
  }
  const noises: string[] = []
  const characters: string[] = []
  let weight = USED_VALUES
  for (let at = 0; at < length; at++) {
    const alphabet = at === 0 ? first : rest
    if (weight * alphabet.length > USED_VALUES) {
      noises.push(`noise_${noises.length + 1}`)
      weight = 1
    }
    const digit = `${syntax.divide(noises.at(-1) as string, weight)} % ${alphabet.length}`
    characters.push(syntax.charAt(syntax.literal(alphabet), `${digit} + 1`))
    weight *= alphabet.length
  }
  return { noises, key: syntax.concat(characters) }
}
