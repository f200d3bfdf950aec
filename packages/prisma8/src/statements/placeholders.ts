/**
 * Prisma's generators are synchronous and see neither row nor table. So ours give a placeholder, which the
 * middleware replaces. One that got past it, as through `db.toSql`, throws when the driver turns it into text.
 */
import { KeywrightError } from '@keywright/core'

function placeholder(what: string): object {
  const refuse = (): never => {
    throw new KeywrightError(
      'NOT_CONNECTED',
      `This statement still lacks ${what}. Run it with the client that withKeywright(postgres) made.`,
    )
  }
  return Object.freeze({ keywright: what, toPostgres: refuse, toJSON: refuse, toString: refuse })
}

export const NEW_KEY: object = placeholder('a key')
export const NEXT_VERSION: object = placeholder('its next version')
