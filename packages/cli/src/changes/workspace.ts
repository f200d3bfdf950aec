import { resolve } from 'node:path'
import { KeywrightError } from '@keywright/core'
import {
  type Catalog,
  type ChangeRequest,
  FORMER_SUFFIX,
  introspect,
  nameOf,
  type Plan,
  type PrepareOptions,
} from '@keywright/migrate/internal'
import { createTwoFilesPatch } from 'diff'
import type { OpenDatabase } from '../databases/connect.js'
import { beforeOnline } from '../orms/before-online.js'
import { declaredColumns } from '../orms/declared-columns.js'
import { openOrm } from '../orms/detect.js'
import { editSchema } from '../orms/edit-schema.js'
import type { LoadedConfig } from '../orms/loading/loaded-config.js'
import { findTable, resolveReferences } from '../orms/names.js'
import type { ManualEdit, Orm, OrmContext } from '../orms/orm.js'
import { ProjectDraft } from '../project/draft.js'
import { environmentOf } from '../project/environment.js'
import { type Project, shown } from '../project/project.js'
import { redact } from '../terminal/redact.js'
import type { OnlineFlags } from './online.js'
import { inDatabaseNames } from './schema-names.js'
import type { TargetStrategy } from './strategy.js'
import type { Invocation } from './suspects.js'

export interface CommandRequest extends OnlineFlags {
  readonly change: ChangeRequest
  readonly target: TargetStrategy | undefined
  /** From `--orm`, else the one that the project uses. */
  readonly orm: string | undefined
  /** Absent where another command makes the request. */
  readonly invocation?: Invocation
}

export interface SchemaEdits {
  readonly edits: readonly { readonly file: string; readonly diff: string }[]
  readonly manual: readonly ManualEdit[]
}

/** A project's ORM beside its database. */
export interface Workspace {
  readonly database: OpenDatabase
  readonly request: CommandRequest
  readonly orm: Orm
  readonly draft: ProjectDraft
  readonly catalog: Catalog
  /** The change that was asked for, with tables and columns in place of the ORM's models and fields. */
  readonly change: ChangeRequest
  readonly planOptions: PrepareOptions
  /** Makes the plan's edits in the draft. Nothing is saved. */
  edit(plan: Plan): SchemaEdits
}

export async function openWorkspace(
  project: Project,
  database: OpenDatabase,
  request: CommandRequest,
  out?: string,
): Promise<Workspace> {
  const { orm, context } = await readOrm(project, database, request.orm ?? 'sql', out)
  return workspaceOf(orm, context, database, request)
}

export async function readOrm(
  project: Project,
  database: OpenDatabase,
  name: string,
  out?: string,
): Promise<{ orm: Orm; context: OrmContext }> {
  const loaded = await database.configOf(name).catch(offerPlainSql)
  const context = await contextOf(project, database, loaded, out)
  return { orm: await openOrm(name, context).catch(offerPlainSql), context }
}

function offerPlainSql(error: unknown): never {
  if (!(error instanceof KeywrightError)) throw error
  throw new KeywrightError(error.code, `${error.message} To leave the ORM's schema out, pass --orm sql.`, {
    cause: error,
  })
}

export async function contextOf(
  project: Project,
  { session }: OpenDatabase,
  loaded: LoadedConfig | undefined,
  out?: string,
): Promise<OrmContext> {
  const catalog = await introspect(session)
  return {
    project,
    draft: new ProjectDraft(),
    catalog,
    loaded,
    environment: () => ({ ...environmentOf(project), ...loaded?.request?.fixed }),
    out: out === undefined ? undefined : resolve(project.cwd, out),
  }
}

export function workspaceOf(
  orm: Orm,
  context: OrmContext,
  database: OpenDatabase,
  request: CommandRequest,
): Workspace {
  const { project, draft, catalog } = context
  const { online, suffix } = request
  const relations = orm
    .relations()
    .map((each) => (online ? beforeOnline(catalog, each, suffix ?? FORMER_SUFFIX) : each))
  const references = resolveReferences(catalog, relations)
  const cascades = (orm.cascades?.() ?? []).flatMap((each) => {
    const table = findTable(catalog, catalog.tables, each.table)
    return table ? { ...each, table: nameOf(table) } : []
  })
  const change = inDatabaseNames(request.change, catalog, orm.models?.() ?? [])
  // A suspect names the entries that an answer replaces, so the command to paste must spell them the same way.
  if (request.invocation && 'also' in change) Object.assign(request.invocation, { also: change.also })
  return {
    ...{ database, request, orm, draft, catalog, change },
    planOptions: {
      naming: orm.naming,
      migrator: orm.migrator,
      references,
      cascades,
      declared: declaredColumns(orm, context),
      online,
      suffix,
    },
    edit(plan): SchemaEdits {
      const manual = orm.schema ? editSchema(orm.schema, catalog, plan, request.target, references) : []
      return { edits: diffsOf(project, draft), manual }
    },
  }
}

/**
 * The draft's edits, without the passwords of any URLs in the lines around them. `earlier` is what its `changes` gave
 * before, and leaves those out.
 */
export function diffsOf(
  project: Project,
  draft: ProjectDraft,
  earlier: ReturnType<ProjectDraft['changes']> = [],
): SchemaEdits['edits'] {
  return draft.changes().flatMap(({ path, before: original = '', after }) => {
    const before = earlier.find((change) => change.path === path)?.after ?? original
    if (before === after) return []
    const file = shown(project, path)
    const patch = createTwoFilesPatch(file, file, before, after, undefined, undefined, { context: 1 })
    return { file, diff: redact(patch.replace(/^[\s\S]*?(?=^--- )/m, '')) }
  })
}
