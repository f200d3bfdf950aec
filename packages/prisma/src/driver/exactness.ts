import { KeywrightError } from '@keywright/core'
import { causesOf } from '@keywright/sql/internal'
import { plainQuery, type Queryable } from './adapter-types.js'
import { Refusal } from './refusal.js'

/** The smallest integer that a JavaScript number rounds. */
const PROBE = '9007199254740993'

/** Refuses a driver that is set to read 64-bit integers as numbers, before it stores or rounds any key. */
export async function assertExactIntegers(driver: Queryable): Promise<void> {
  let cause: unknown
  try {
    const { rows } = await driver.queryRaw(plainQuery(`SELECT ${PROBE}`))
    if (String(rows[0]?.[0]) === PROBE) return
  } catch (error) {
    if (!causesOf(error).some((link) => /safe/i.test(String(link.originalMessage ?? link.message))))
      throw error
    cause = error
  }
  const remedy = {
    sqlite: "Pass intMode: 'bigint' to the adapter.",
    mysql: 'Turn off bigIntAsNumber.',
    postgres: 'Remove the type parser that turns int8 into a number.',
  }[driver.provider]
  throw new Refusal(
    new KeywrightError(
      'UNSAFE_NUMBER',
      `${driver.adapterName} is set to read 64-bit integers as JavaScript numbers, which cannot hold every key. ${remedy}`,
      { cause },
    ),
  )
}
