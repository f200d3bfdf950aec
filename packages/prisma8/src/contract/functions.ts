/**
 * The functions that a contract may call in `@onCreate` and `@onUpdate`. The emitted contract keeps each call as
 * the id of a generator, and its text in the one parameter `call`.
 */

const OWN_NAMES = [
  'uuidv4',
  'uuidv6',
  'uuidv7',
  'uuidv8',
  'cuid2',
  'tsid',
  'snowflake',
  'flake53',
  'hilo',
  'partitioned',
  'pooled',
  'appId',
  'localId',
  'reverseTicks',
  'identity',
  'version',
] as const

/** Prisma has a `ulid()` and a `nanoid()` of its own, and no two functions may share a name. */
const RENAMED = { kwUlid: 'ulid', kwNanoid: 'nanoid' } as const

const TEXT_FIRST = ['typeid', 'derived', 'derivedUuid', 'use'] as const

/** The functions whose only argument is their options. */
export type OptionsFunction = (typeof OWN_NAMES)[number] | keyof typeof RENAMED
/** The functions that take a prefix, a template or a name, and then options. */
export type TextFunction = (typeof TEXT_FIRST)[number]

export interface ContractFunction {
  /** As the contract spells it. */
  readonly name: string
  /** As `parseStrategy` spells it. */
  readonly calls: string
  readonly generatorId: string
  readonly takesText: boolean
}

const PREFIX = 'keywright-'
export const VERSION_GENERATOR = `${PREFIX}version`

function contractFunction(name: string, calls: string, takesText: boolean): ContractFunction {
  return { name, calls, generatorId: PREFIX + name, takesText }
}

export const FUNCTIONS: readonly ContractFunction[] = [
  ...OWN_NAMES.map((name) => contractFunction(name, name, false)),
  ...Object.entries(RENAMED).map(([name, calls]) => contractFunction(name, calls, false)),
  ...TEXT_FIRST.map((name) => contractFunction(name, name, true)),
]

export function isOwnGenerator(id: string): boolean {
  return id.startsWith(PREFIX)
}
