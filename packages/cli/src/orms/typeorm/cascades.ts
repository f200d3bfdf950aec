import type { Cascade } from '@keywright/migrate/internal'
import { constantOf } from '../../source/constants.js'
import { originalName } from '../../source/imports.js'
import { as, type Node } from '../../source/syntax.js'
import {
  booleanOf,
  elementsOf,
  nameOf,
  optionOf,
  optionsIn,
  propertiesOf,
  stringOf,
} from '../../source/values.js'
import { entityNamed } from './schema/references.js'
import { decoratorsOf, type Entity, targetIn, withKin } from './schema.js'

/** One side of a relation, whether or not it has a column. */
interface RelationSide {
  readonly property: string
  readonly target: string | undefined
  /** Whether the related rows, or a join table, hold the keys. */
  readonly heldElsewhere: boolean
  /** Whether a save or a removal goes on to related rows that exist. */
  readonly cascades: boolean
}

/** The relations through which `save` and `remove` check another entity's version, or raise their owner's. */
export function cascadesOf(entities: readonly Entity[]): Cascade[] {
  return entities.flatMap((owner) =>
    withKin(owner)
      .flatMap((entity) => [...decoratedSides(entity), ...schemaSides(entity)])
      .flatMap(({ property, target: name, heldElsewhere, cascades }) => {
        const relation = `${owner.entityName}.${property}`
        const target = entityNamed(entities, name)
        const found: Cascade[] = []
        if (cascades && target) found.push({ table: target, relation, effect: 'checked-by-cascade' })
        if (heldElsewhere) found.push({ table: owner, relation, effect: 'raised-by-own-relation' })
        return found
      }),
  )
}

function decoratedSides(entity: Entity): RelationSide[] {
  const { file } = entity
  const fields = entity.class?.body.body.flatMap((member) => as(member, 'ClassProperty') ?? []) ?? []
  return fields.flatMap((field) => {
    const [call] = decoratorsOf(file, field, /^((One|Many)To(One|Many)|Tree(Parent|Children))$/)
    if (!call) return []
    const kind = originalName(file, call.callee)
    const hasColumn = decoratorsOf(file, field, /^JoinColumn$/).length > 0
    return {
      property: nameOf(field.key) ?? '',
      target: kind.startsWith('Tree') ? entity.entityName : targetIn(call.arguments[0]),
      heldElsewhere: /(Many|Children)$/.test(kind) || (kind === 'OneToOne' && !hasColumn),
      cascades: cascadesIn(entity, optionsIn(call) ?? constantOf(file, call.arguments.at(-1))),
    }
  })
}

function schemaSides(entity: Entity): RelationSide[] {
  return propertiesOf(optionOf(entity.options, 'relations')).map(({ key, value }) => {
    const kind = stringOf(optionOf(value, 'type')) ?? ''
    return {
      property: nameOf(key) ?? '',
      target: targetIn(optionOf(value, 'target')),
      heldElsewhere: kind.endsWith('many') || (kind === 'one-to-one' && !optionOf(value, 'joinColumn')),
      cascades: cascadesIn(entity, value),
    }
  })
}

/** A cascade that only inserts meets no stored version. One that cannot be read is taken to meet them. */
function cascadesIn({ file }: Entity, options: Node | undefined): boolean {
  const cascade = constantOf(file, optionOf(options, 'cascade'))
  return elementsOf(cascade).some((each) => booleanOf(each) ?? stringOf(each) !== 'insert')
}
