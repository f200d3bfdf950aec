import { relative } from 'node:path'
import { CannotEdit, type OrmContext } from '../orms/orm.js'
import { shown } from '../project/project.js'
import { bindingsOf } from '../source/imports.js'
import { appendAfter } from '../source/lists.js'
import type { SourceFile } from '../source/source-file.js'
import { sourcesMatching } from '../source/sources.js'
import { type Node, startOf } from '../source/syntax.js'
import { freeName } from './statements.js'

/** Code that is left to the user. */
export interface HandEdit {
  readonly file: string | undefined
  /** A sentence that says why, and where the code goes. */
  readonly reason: string
  readonly code: string
}

/** The functions with which an application takes Keywright in. */
const ENTRY: RegExp = /^(withK|k)eywright$/

const NOT_APPLICATION =
  /(^|[/\\])(generated|tests?|__tests__|__mocks__|e2e|out)[/\\]|[.-](e2e|spec|test)\.\w+$/

/** What one run of `init` does to the application's code. The edits themselves are in the draft. */
export class AppWiring {
  /** As messages show them. */
  readonly schemaFiles: string[] = []
  readonly manual: HandEdit[] = []
  readonly notes: string[] = []
  /** What has to run once the edits and the migration's files are saved. */
  afterSave: ((migrationFiles: readonly string[]) => Promise<void>) | undefined

  constructor(readonly context: OrmContext) {}

  shown(path: string): string {
    return shown(this.context.project, path)
  }

  /** The application's files whose text matches, without tests and generated code. */
  sources(pattern: RegExp): SourceFile[] {
    const { project, draft } = this.context
    return sourcesMatching(project, draft, pattern).filter((file) => this.isApplication(file))
  }

  isApplication({ path }: SourceFile): boolean {
    return !NOT_APPLICATION.test(relative(this.context.project.root, path))
  }

  /** Whether the application calls `keywright` already, wherever an earlier run or the user put it. */
  get isDone(): boolean {
    return this.sources(/\bkeywright\b/).some((file) => keywrightCalls(file).length > 0)
  }

  /** Hands `code` to the user. */
  leave(reason: string, code: string, file?: string): void {
    this.manual.push({ file, reason, code })
  }

  /** Edits a file wholly, or leaves it as it was and hands `code` to the user. */
  attempt(file: SourceFile, code: string, edit: () => void): void {
    const { text } = file
    const notes = this.notes.length
    try {
      edit()
      const imported = bindingsOf(file).find((binding) => ENTRY.test(binding.imported))
      const [first] = imported ? file.callsTo(new RegExp(`^${imported.local}$`)) : []
      if (imported && first && startOf(first) < startOf(imported.statement))
        throw new CannotEdit('The file has imports below its code. Add this by hand')
    } catch (error) {
      if (!(error instanceof CannotEdit)) throw error
      this.context.draft.write(file.path, text)
      this.notes.length = notes
      this.leave(error.message, code, this.shown(file.path))
    }
  }
}

function keywrightCalls(file: SourceFile): Node[] {
  const local = bindingsOf(file).find(({ imported }) => imported === 'keywright')?.local
  return file.callsTo(new RegExp(`^(keywright${local ? `|${local}` : ''})$`))
}

/** Imports a type beside the values that the file takes from its module, and gives its name in the file. */
export function importType(file: SourceFile, module: string, name: string): string {
  const local = freeName(file, name)
  const last = bindingsOf(file).findLast((binding) => binding.module === module)
  if (last) appendAfter(file, last.node, `type ${name}${local === name ? '' : ` as ${local}`}`)
  return local
}
