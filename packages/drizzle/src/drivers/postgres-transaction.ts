/** The two times are equal in the first statement of a transaction only, if it is sent without parameters. */
const IN_TRANSACTION = 'select 1 where statement_timestamp() <> transaction_timestamp()'

/** Asks a PostgreSQL server whether a connection is inside a transaction. */
export async function askServer(select: (text: string) => PromiseLike<readonly unknown[]>): Promise<boolean> {
  return (await select(IN_TRANSACTION)).length > 0
}
