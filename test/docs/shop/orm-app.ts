/** The shop as a user of one ORM has it before Keywright. */
export interface OrmApp {
  readonly packages: readonly string[]
  readonly files: Readonly<Record<string, string>>
  /** The command that the pages call `npm run migrate`. */
  readonly migrate: string
  /** Rewrites a page's code, which is for Drizzle, as the README tells a user of this ORM to. */
  translate(code: string): string
}

/** `import { order_items } from './schema.js'` in a page's code. */
export const TABLE_IMPORT = /^import \{ (\w+) \} from '\.\/schema\.js'$/m

/** `users` is the model `User`. */
export const modelOf = (table: string) => table[0]!.toUpperCase() + table.slice(1, -1)
