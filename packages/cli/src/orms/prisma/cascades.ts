import type { Cascade } from '@keywright/migrate/internal'
import { fieldsOf, listIn } from './schema/blocks.js'
import type { PrismaModel } from './schema.js'

/** Every relation field allows nested writes, which reach the rows on both of its sides. */
export function cascadesOf(models: readonly PrismaModel[]): Cascade[] {
  const byName = new Map(models.map((each) => [each.model, each]))
  return models.flatMap((owner) =>
    fieldsOf(owner.block).flatMap(({ property, type, text }): Cascade[] => {
      const target = byName.get(type)
      if (!target) return []
      const relation = `${owner.model}.${property}`
      const nested: Cascade = { table: target, relation, effect: 'raised-by-nested-write' }
      // To set one's own foreign key is a plain write, and no surprise.
      const holdsKey = listIn(text, 'fields').length > 0
      return holdsKey ? [nested] : [nested, { table: owner, relation, effect: 'raised-by-own-relation' }]
    }),
  )
}
