import type { ProjectDraft } from '../../../project/draft.js'
import type { SourceColumn } from '../../declarations.js'
import type { StrategyReader } from '../../strategies.js'
import type { PrismaModel } from '../schema.js'
import { attribute, documentationOf, fieldsOf, type PrismaBlock, type PrismaField } from './blocks.js'

export function declarationsOf(
  draft: ProjectDraft,
  models: readonly PrismaModel[],
  strategies: StrategyReader,
): SourceColumn[] {
  return models.flatMap(({ block, ...table }) =>
    fieldsOf(block).flatMap((field): SourceColumn | [] => {
      const place = {
        table,
        column: field.name,
        valueType: field.type === 'Int' ? ('number' as const) : undefined,
      }
      const annotations = annotationsOf(draft, block, field)
      const key = attribute(annotations, '@key')
      if (key)
        return { ...place, role: 'key', strategy: strategies.fromAnnotation(key.slice('@key('.length, -1)) }
      const plain = field.type === 'BigInt' ? { ...place, valueType: 'bigint' as const } : place
      if (attribute(annotations, '@version')) return { ...place, role: 'version' }
      const fallback = attribute(field.text, '@default')
      if (fallback === undefined) return { ...plain, role: 'chosen' }
      const called = /^@default\(\s*(?:value\s*:\s*)?(\w+)\(/.exec(fallback)?.[1]
      if (called === undefined) return []
      return { ...plain, role: called === 'autoincrement' ? 'counter' : 'unique' }
    }),
  )
}

/** A field's `///` comments as one line, from which `attribute` takes each annotation. */
export function annotationsOf(draft: ProjectDraft, block: PrismaBlock, field: PrismaField): string {
  const comments = documentationOf(draft.read(block.path) ?? '', field).map(({ text }) => text)
  return comments.join(' ').replace(/@key\s+\(/, '@key(')
}
