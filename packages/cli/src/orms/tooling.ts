// What the commands need of an ORM. Each folder here has it in two parts: `detect.ts`, which every command loads,
// and `index.ts`, which brings in the parsers and is only loaded for a project that uses the ORM.
import type { OrmFloor } from '@keywright/sql/internal'
import type { AppWiring } from '../init/wiring.js'
import type { Project } from '../project/project.js'
import type { ConfigLoad, LoadedConfig } from './loading/loaded-config.js'
import type { Orm, OrmContext } from './orm.js'

/** What is known of an ORM without loading a parser. */
export interface OrmDetection {
  /** As `--orm` takes it. */
  readonly name: string
  /** As messages show it. */
  readonly title: string
  /** Files at the top of a package that show that it uses the ORM. */
  readonly files: readonly string[]
  /** Matches the text of a configuration that is this ORM's, and of no other's. */
  readonly configText: RegExp
  /** Whether its configuration may name a schema, which counts even if `--url` gives the database. */
  readonly loadsBesideUrl?: boolean
  /** Dependencies that show the same, with less certainty. */
  readonly packages: readonly string[]
  /** Tells apart the majors of one ORM, which have the same files and packages. */
  fits?(project: Project): boolean
  /** Why Keywright cannot work with the ORM as the project has it, and what to do. */
  obstacle?(project: Project): string | undefined
  /** The oldest release that its adapter supports, and the first major that is too new. */
  readonly release: OrmFloor & { readonly belowMajor: number }
  /** Whether a package that uses the ORM plainly has no schema to read. */
  lacksSchema?(project: Project): boolean
  /** The module of its adapter, if that makes the drivers read 64-bit integers exactly. */
  readonly exactAdapter?: string
  /** By a driver's module: the ORM's package that brings that driver along. */
  readonly driverHosts?: Readonly<Record<string, string>>
  /** A folder of the project from which the ORM reads `.env` and the paths of database files. */
  readonly schemaFolder?: string
  /** How the URLs of the ORM's own proxy start. No driver can open those. */
  readonly proxyScheme?: string
}

export interface OrmTooling extends OrmDetection {
  /** Whether the schema is in this package. One that only runs queries depends on the ORM too. */
  holdsSchema(project: Project): boolean
  /** The files that may name the database, where `--config` names none. */
  configFiles(project: Project): string[]
  /** Runs one of them as the ORM's own command does. It opens no database. Absent if the command can do without. */
  loadConfig(load: ConfigLoad): Promise<LoadedConfig | undefined>
  /** What to do about one that fails, where there is more to say than to correct it. */
  readonly loadingRemedy?: string
  /** Reads the project's configuration and schema. Throws if they do not suit the database. */
  open(context: OrmContext): Orm
  /** Edits the application's code so that it calls Keywright. */
  wire(wiring: AppWiring): void
  /** What has to be installed before that. `config` loads the configuration. */
  missingPackages?(project: Project, config: () => Promise<LoadedConfig | undefined>): Promise<string[]>
  readonly migrator: {
    /** Matches a script that runs the migrations. */
    readonly migrates: RegExp
    /** Matches one that changes the database without them, where the ORM has such a command. */
    readonly pushes?: RegExp
    /** The command that runs them for a configuration. Nothing where it cannot be told. */
    migrateWith(project: Project, config: string | undefined): string | undefined
  }
}
