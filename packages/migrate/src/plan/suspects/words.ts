/** The words of a name in snake, kebab, camel or Pascal case, in lower case and without digits. */
export function wordsOf(name: string): string[] {
  const spaced = name
    .replace(/(ID|UUID|GUID)s(?!\p{Ll})/gu, '$1S')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/(\p{Lu})(\p{Lu}\p{Ll})/gu, '$1 $2')
  return spaced.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? []
}

const PLURALS: readonly (readonly [plural: RegExp, singular: string])[] = [
  [/s$/, ''],
  [/es$/, ''],
  [/ies$/, 'y'],
  [/ves$/, 'f'],
  [/ves$/, 'fe'],
  [/ses$/, 'sis'],
  [/zzes$/, 'z'],
  [/ices$/, 'ex'],
  [/ices$/, 'ix'],
  [/people$/, 'person'],
  [/children$/, 'child'],
  [/men$/, 'man'],
  [/(?<=medi|dat)a$/, 'um'],
]

/** A noun, and all that its singular could be. Two nouns are the same if they share one of these. */
export function formsOf(noun: string): string[] {
  const singulars = PLURALS.flatMap(([plural, singular]) =>
    plural.test(noun) ? noun.replace(plural, singular) : [],
  )
  return [noun, ...singulars].filter((form) => form !== '')
}
