import type { Project } from '../project/project.js'

/** What is known of an ORM without loading a parser. Every command reads this, so it has to stay light. */
export interface OrmDetection {
  /** As `--orm` takes it. */
  readonly name: string
  /** As messages show it. */
  readonly title: string
  /** Files at the top of a package that show that it uses the ORM. */
  readonly files: readonly string[]
  /** Dependencies that show the same, with less certainty. */
  readonly packages: readonly string[]
  /** The package whose version counts, its oldest supported release, and the first major that is too new. */
  readonly release: { readonly name: string; readonly from: string; readonly belowMajor: number }
  /** Whether a package that uses the ORM plainly has no schema to read. */
  lacksSchema?(project: Project): boolean
  /** By a driver's module: the ORM's package that brings that driver along. */
  readonly driverHosts?: Readonly<Record<string, string>>
  /** A folder of the project from which the ORM reads `.env` and the paths of database files. */
  readonly schemaFolder?: string
  /** How the URLs of the ORM's own proxy start. No driver can open those. */
  readonly proxyScheme?: string
}
