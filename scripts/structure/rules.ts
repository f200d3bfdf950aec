// The rules of docs/architecture.md that a machine can check.
import type { Source, Word } from './source.ts'

/** The folders of `migrate/src`. Each imports only from itself, from those before it and from the files at the top. */
const LAYERS: readonly string[] = ['catalog', 'changes', 'databases', 'plan', 'run', 'doctor', 'internal']

/** Every adapter exports the type that users start from under this name. */
const HANDLE_TYPE = 'Keywright'

/** One member of a family, such as one database: what names it, and the files that may do so. */
interface Member {
  readonly isNamedBy: (word: Word) => boolean
  readonly home: RegExp
}

interface Family {
  readonly name: string
  readonly members: readonly Member[]
  /** The files that list all members. */
  readonly registries: RegExp
}

function inFolder(parent: string, folder: string, names: RegExp): Member {
  return { isNamedBy: ({ text }) => names.test(text), home: new RegExp(`/src/${parent}/${folder}/`) }
}

/** Anyone may ask for a change, or advise one in a message. Only its own file may test for it. */
function change(kind: string): Member {
  return {
    isNamedBy: ({ text, isString, isKindProperty }) => isString && text === kind && !isKindProperty,
    home: new RegExp(`^migrate/src/changes/${kind}\\.ts$`),
  }
}

const FAMILIES: readonly Family[] = [
  {
    name: 'a database',
    members: [
      inFolder('databases', 'postgres', /postgres|pglite|^pg$/i),
      inFolder('databases', 'mysql', /mysql|mariadb/i),
      inFolder('databases', 'sqlite', /sqlite|libsql/i),
    ],
    // Each ORM has names of its own for the databases and their types.
    registries: /\/src\/(databases\/index|orms\/\w+\/dialects)\.ts$/,
  },
  {
    name: 'an ORM',
    members: [
      inFolder('orms', 'drizzle', /drizzle/i),
      inFolder('orms', 'prisma8?', /prisma/i),
      inFolder('orms', 'typeorm', /typeorm/i),
    ],
    // `bookkeeping.ts` lists the tables of any tool that may have been used on a database.
    registries: /\/src\/(orms\/index|catalog\/bookkeeping)\.ts$/,
  },
]

/** A change is a file of `changes/` that declares the kind of its own name. */
function familyOfChanges(sources: readonly Source[]): Family {
  const kinds = sources.flatMap(({ path, words }) => {
    const name = /^migrate\/src\/changes\/([\w-]+)\.ts$/.exec(path)?.[1]
    return words.find(({ text, isKindProperty }) => isKindProperty && text === name)?.text ?? []
  })
  return {
    name: 'a kind of change',
    members: kinds.map(change),
    registries: /^migrate\/src\/changes\/index\.ts$/,
  }
}

/** One line for each breach, starting with its file and line. */
export function findViolations(sources: readonly Source[]): string[] {
  const tooling = sources.filter(({ path }) => /^(migrate|cli)\//.test(path))
  const families = [...FAMILIES, familyOfChanges(sources)]
  return [
    ...importCircles(sources),
    ...tooling.flatMap(upwardImports),
    ...tooling.flatMap((source) => strayNames(source, families)),
    ...repeatedTypes(sources),
  ]
}

/** A depth-first walk, in which an import of a file that is still being walked closes a circle. */
function importCircles(sources: readonly Source[]): string[] {
  const unvisited = new Map(sources.map((source) => [source.path, source]))
  const found: string[] = []
  const visit = (path: string, trail: readonly string[]): void => {
    const source = unvisited.get(path)
    unvisited.delete(path)
    const walking = [...trail, path]
    for (const { text, line } of source?.imports ?? []) {
      const start = walking.indexOf(text)
      if (start < 0) visit(text, walking)
      else found.push(`${path}:${line} closes an import circle: ${walking.slice(start).join(', ')}`)
    }
  }
  for (const { path } of sources) visit(path, [])
  return found
}

function upwardImports({ path, imports }: Source): string[] {
  if (!path.startsWith('migrate/')) return []
  const layerOf = (file: string): number => LAYERS.indexOf(file.split('/')[2] as string)
  const isInFolder = path.split('/').length > 3
  if (isInFolder && layerOf(path) < 0) return [`${path}:1 is in none of ${LAYERS.join(', ')}`]
  return imports
    .filter(({ text }) => layerOf(text) > layerOf(path))
    .map(({ text, line }) => `${path}:${line} imports from a later layer: ${text}`)
}

function strayNames({ path, words }: Source, families: readonly Family[]): string[] {
  const found = families
    .filter(({ registries }) => !registries.test(path))
    .flatMap(({ name, members }) =>
      members
        .filter(({ home }) => !home.test(path))
        .flatMap(({ isNamedBy }) => words.filter(isNamedBy))
        .map(({ line }) => `${path}:${line} names ${name} outside its folder and registry`),
    )
  return [...new Set(found)]
}

function repeatedTypes(sources: readonly Source[]): string[] {
  const firstPlaces = new Map<string, string>()
  const found: string[] = []
  for (const { path, types } of sources) {
    for (const { text, line } of types) {
      const first = firstPlaces.get(text)
      if (first && text !== HANDLE_TYPE)
        found.push(`${path}:${line} declares the type ${text}, and so does ${first}`)
      else firstPlaces.set(text, path)
    }
  }
  return found
}
