/** Runs statements in a Worker, on D1 or in a Durable Object, and gives the rows of each. */
export async function runInWorker(binding: any, statements: readonly string[]): Promise<unknown[][]> {
  if (binding.sql) return statements.map((statement) => binding.sql.exec(statement).toArray())
  const results = await binding.batch(statements.map((statement) => binding.prepare(statement)))
  return results.map((result: any) => result.results)
}
