export type Variables = Readonly<Record<string, string | undefined>>

/** One reading of the project's env files. It holds no variable that the caller has set. */
export interface Environment {
  readonly variables: Variables
  /** Those of them that no other env file may replace. */
  readonly fixed: Variables
  /** The files that win where `.env` and `.env.local` disagree, for messages. */
  readonly filesFirst: string
  /** The path of the file that sets a variable. */
  fileOf(name: string): string | undefined
  /** A variable with its file, for messages. */
  sourceOf(name: string): string
}

/** The caller's environment, with what the env files add to it. */
export function withCallers(fromFiles: Variables): Variables {
  return { ...process.env, ...fromFiles }
}

/** Runs `work` with these variables in the process's environment, where drivers look for them. */
export async function withVariables<T>(variables: Variables, work: () => Promise<T>): Promise<T> {
  const before = { ...process.env }
  const changed = Object.keys(variables).filter((name) => variables[name] !== before[name])
  const setFrom = (values: Variables): void => {
    for (const name of changed) {
      if (values[name] === undefined) delete process.env[name]
      else process.env[name] = values[name]
    }
  }
  setFrom(variables)
  try {
    return await work()
  } finally {
    setFrom(before)
  }
}
