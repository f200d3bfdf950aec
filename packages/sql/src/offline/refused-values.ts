import { causesOf } from '../failure.js'

/** Bad data, a broken constraint, a value too large for its index, and a trigger's own exception. */
const SQL_STATE = /^(2[23]...|54000|P0001|45000)$/
/** MySQL and MariaDB give these no class of their own: truncation, a missing or wrong value, a check. */
const MYSQL_NUMBER = /^(1265|1364|1366|3819|4025)$/
const PRISMA_CODE = /^P20(0[02-7]|1[1-49]|2[03]|33)$/
const MESSAGE = /^(\w+: )*([A-Z ]+ constraint failed|datatype mismatch|new row violates row-level security)/

/**
 * Whether the database or the ORM turned a statement down for its values, so that repeating it cannot help.
 * Any other failure may pass, and must leave a client's write in its queue.
 */
export function refusesValues(error: unknown): boolean {
  return causesOf(error).some(
    ({ name, code, sqlState, originalCode, errno, originalMessage, message }) =>
      name === 'PrismaClientValidationError' ||
      [code, sqlState, originalCode].some((state) => SQL_STATE.test(String(state))) ||
      [errno, originalCode].some((number) => MYSQL_NUMBER.test(String(number))) ||
      PRISMA_CODE.test(String(code)) ||
      /^SQLITE_(CONSTRAINT|MISMATCH|TOOBIG)/.test(String(code)) ||
      MESSAGE.test(String(originalMessage ?? message)),
  )
}
