/** The messages of the error that `work` throws and of its causes, for ORMs that wrap the database's error. */
export async function rejectionOf(work: () => unknown): Promise<string> {
  try {
    await work()
  } catch (error) {
    return messagesOf(error).join('\n')
  }
  throw new Error('The call succeeded.')
}

function messagesOf(error: unknown): string[] {
  return error instanceof Error ? [error.message, ...messagesOf(error.cause)] : []
}
