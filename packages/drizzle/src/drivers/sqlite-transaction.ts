/**
 * Asks SQLite whether a connection is inside a transaction, where it refuses to set `synchronous`.
 * `firstValue` runs a statement, and gives the first cell of its answer.
 */
export async function askSqlite(firstValue: (text: string) => Promise<unknown>): Promise<boolean> {
  const level = Number(await firstValue('pragma synchronous'))
  try {
    await firstValue(`pragma synchronous = ${level}`)
    return false
  } catch (error) {
    if (/may not be changed inside a transaction/.test(String(error))) return true
    throw error
  }
}
