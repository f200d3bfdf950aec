import type { NamedPart } from '@keywright/migrate/internal'

/** PostgreSQL cuts a longer name short. */
const LONGEST = 63

/** The name that Drizzle derives from a constraint's columns, where the schema gives none. */
function defaultName(
  { kind, table, columns, target, targetColumns = [] }: NamedPart,
  foreign: string,
): string {
  const ending = { primary: 'pk', foreign, unique: 'unique', index: 'index' }[kind]
  const referred = target ? [target.name, ...targetColumns] : []
  return [table.name, ...columns, ...referred, ending].join('_').slice(0, LONGEST)
}

/** A derived name follows its columns, or a later migration would not find the constraint. */
export function renamedAsDrizzle(before: NamedPart, after: NamedPart): string | undefined {
  // Foreign keys end in `fkey` from Drizzle 1.0.
  const ending = ['fk', 'fkey'].find((each) => before.name === defaultName(before, each))
  return ending && defaultName(after, ending)
}
