import type { Column } from '../../../catalog/model.js'
import { syntax } from '../syntax.js'
import type { Pair } from './shape.js'

/** How one new column gets its values. Expressions are over the row `t`. */
export interface Filling {
  readonly column: Column
  /** Statements of a trigger that runs before each insert and update. */
  readonly onWrite: string
  /** Whether the row still waits for its value, and that value. */
  readonly pending: string
  readonly value: string
  /** Whether the row's value is wrong, where no constraint would tell. */
  readonly wrong: string | undefined
}

/** In a trigger: whether the update changes this column, which is given as SQL. */
export function changed(name: string): string {
  return `new.${name} is distinct from old.${name}`
}

/** Statements of a trigger, for a column and a shadow that holds other values. */
interface Ways {
  /** Fills the shadow from the old column, and the reverse. */
  readonly forth: string
  readonly back: string
  /** For an insert and an update that give both. */
  readonly inserted: string
  readonly updated: string
  /** A further column, as SQL, whose change calls for `forth`. */
  readonly dependsOn?: string | undefined
}

/**
 * The body of a trigger that keeps a pair in step. Where both applications run, whichever column was written
 * decides the other. Otherwise the old one always does, and a write to the shadow is undone.
 */
export function eitherWay({ old, shadow, twoWay }: Pair, ways: Ways): string {
  const [from, to] = [syntax.quote(old.name), syntax.quote(shadow.name)]
  const { forth, back, inserted, updated, dependsOn } = ways
  const isDue = [`new.${to} is null`, changed(from), ...(dependsOn ? [changed(dependsOn)] : [])].join(' or ')
  if (!twoWay) return `if ${isDue} or ${changed(to)} then ${forth} end if;`
  return `if tg_op = 'INSERT' then
    if new.${to} is null then ${forth}
    elsif new.${from} is null then ${back}
    else ${inserted}
    end if;
  elsif ${changed(to)} then
    if ${changed(from)} then ${updated}
    else ${back}
    end if;
  elsif ${isDue} then ${forth}
  end if;`
}
