// The settings that a change needs, whatever the server's and the account's defaults are. The former values wait in
// variables, as a migrator goes on with the same session.

interface Limit {
  readonly name: string
  readonly value: string
  /** Opens a comment that only the server which has the setting reads. */
  readonly comment?: string
}

const NEEDED: readonly Limit[] = [
  { name: 'sql_safe_updates', value: '0' },
  { name: 'sql_big_selects', value: '1' },
  { name: 'sql_select_limit', value: '18446744073709551615' },
  { name: 'max_statement_time', value: '0', comment: '/*M!' },
  { name: 'max_execution_time', value: '0', comment: '/*!80000' },
]

/** Lifts the limits on statements. `scope` tells one pair of this and `restoreLimits` from another inside it. */
export function liftLimits(scope: string): string {
  return assign(({ name, value }) => {
    const former = formerOf(scope, name)
    return `${former} = coalesce(${former}, @@session.${name} + 0), session ${name} = ${value}`
  })
}

export function restoreLimits(scope: string): string {
  return assign(({ name }) => {
    const former = `coalesce(${formerOf(scope, name)}, @@session.${name})`
    // Only this one counts fractions, and the others refuse any type but an integer.
    const value = name === 'max_statement_time' ? `${former} + 0` : `cast(${former} as unsigned)`
    return `session ${name} = ${value}, ${formerOf(scope, name)} = null`
  })
}

function formerOf(scope: string, name: string): string {
  return `@keywright_${scope}_${name}`
}

function assign(assignment: (limit: Limit) => string): string {
  const parts = NEEDED.map((limit, at) => {
    const text = `${at > 0 ? ', ' : ''}${assignment(limit)}`
    return limit.comment ? `${limit.comment} ${text} */` : text
  })
  return `set ${parts.join('\n  ')}`
}
