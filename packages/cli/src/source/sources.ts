import { join, resolve, sep } from 'node:path'
import { KeywrightError } from '@keywright/core'
import type { ProjectDraft } from '../project/draft.js'
import { filesUnder } from '../project/files.js'
import type { Project } from '../project/project.js'
import { dropIdleAliases, dropUnusedImports, unusedImports } from './imports.js'
import { SOURCE_FILE, SourceFile } from './source-file.js'

/** The project's source files whose text matches. Only those are ever parsed. */
export function sourcesMatching(project: Project, draft: ProjectDraft, pattern: RegExp): SourceFile[] {
  const settings = draft.read(join(project.root, 'tsconfig.json')) ?? ''
  const compiled = resolve(project.root, /^[^/\n]*"outDir"\s*:\s*"([^"]+)"/m.exec(settings)?.[1] ?? 'dist')
  return filesUnder(project.root, SOURCE_FILE)
    .filter((path) => compiled === project.root || !path.startsWith(compiled + sep))
    .map((path) => new SourceFile(draft, path))
    .filter((file) => pattern.test(file.text))
}

/** Call it before editing. The function that it returns removes the imports that the edits made idle. */
export function importTidier(files: readonly SourceFile[]): () => void {
  const before = files.map((file) => ({ file, text: file.text, unused: unusedImports(file) }))
  return () => {
    for (const { file, unused } of before.filter(({ file, text }) => file.text !== text)) {
      dropUnusedImports(file, unused)
      dropIdleAliases(file)
    }
  }
}

/** Those of the files that can be parsed. `skip` hears of each of the others. */
export function parsable(files: readonly SourceFile[], skip?: (error: Error) => void): SourceFile[] {
  return files.filter((file) => {
    try {
      return file.program !== undefined
    } catch (error) {
      if (!(error instanceof KeywrightError)) throw error
      skip?.(error)
      return false
    }
  })
}
