/** One word of a command that a message prints, as a POSIX shell reads it. */
export function shellWord(word: string): string {
  return /^\w[\w@%+=:,./-]*$|^[-./][\w./=-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
}
