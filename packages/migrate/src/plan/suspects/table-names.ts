import { append } from '../../catalog/lists.js'
import type { Table } from '../../catalog/model.js'
import { formsOf, wordsOf } from './words.js'

/** Finds the tables that words name, in any letter case, singular or plural, with or without a prefix. */
export class TableNames {
  readonly #whole = new Map<string, Table[]>()
  /** By the name without its first word, such as `wp` or `tbl`. */
  readonly #unprefixed = new Map<string, Table[]>()

  constructor(tables: readonly Table[]) {
    for (const table of tables) index(this.#whole, wordsOf(table.name), table)
    for (const table of tables) {
      const [prefix = '', ...rest] = wordsOf(table.name)
      // `team_members` beside `teams` is about teams, and is no table of members with a prefix.
      if (rest.length > 0 && lookUp(this.#whole, prefix).length === 0) index(this.#unprefixed, rest, table)
    }
  }

  /**
   * The tables that the longest possible ending of `words` names. One with a prefix counts if `accepts` says
   * so, as `posts` may well mean something other than `archived_posts`.
   */
  named(words: readonly string[], accepts: (table: Table) => boolean = () => true): Table[] {
    for (const at of words.keys()) {
      const ending = words.slice(at).join('')
      const found = [...lookUp(this.#whole, ending), ...lookUp(this.#unprefixed, ending).filter(accepts)]
      if (found.length > 0) return [...new Set(found)]
    }
    return []
  }

  /** The tables that a discriminator's value names, such as `User`, `users` or `App\Models\User`. */
  namedByValue(value: string): Table[] {
    const words = wordsOf(value.split(/\\|::|\.|\//).at(-1) ?? '')
    return this.named([words.join('')])
  }
}

export function prefixOf({ name }: Table): string | undefined {
  const [prefix, ...rest] = wordsOf(name)
  return rest.length > 0 ? prefix : undefined
}

function index(tables: Map<string, Table[]>, words: readonly string[], table: Table): void {
  for (const form of formsOf(words.join(''))) append(tables, form, table)
}

function lookUp(tables: ReadonlyMap<string, readonly Table[]>, noun: string): Table[] {
  return formsOf(noun).flatMap((form) => tables.get(form) ?? [])
}
