// `adopt` takes a key's default away, unless `--keep-default` asks for it to stay. Then the database and the
// strategy fill one column, which is allowed only where their keys can never meet.
import type { Strategy } from '@keywright/core'
import { definitionOf, type TimeLayout } from '@keywright/core/internal'
import { SEQUENCE_REACH } from '../../catalog/generators.js'
import type { Column, Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import { familyOf } from '../../catalog/types.js'
import { refusal } from '../../refusal.js'
import type { Draft } from '../draft/draft.js'
import { nowMs } from './new-keys.js'

interface DefaultRequest {
  readonly to: Strategy
  readonly keepDefault?: boolean | undefined
}

/** Whether the database fills the column where an insert leaves it out. */
export function isFilled(column: Column): boolean {
  return column.generator !== undefined || column.default !== undefined
}

/** Removes the key's default or generator, or keeps it if that is asked for and safe. */
export function settleDefault(draft: Draft, { to, keepDefault }: DefaultRequest, key: Place): void {
  const { column } = key
  if (!isFilled(column)) {
    draft.notes.push(['own-keys-pass', placeLabel(key), to.name])
    return
  }
  if (!keepDefault) {
    draft.setColumn(key, { generator: undefined, default: undefined })
    draft.notes.push(['deploy-application', placeLabel(key)])
    return
  }
  // Text and UUIDs are kept apart by the strategy's random bits.
  if (familyOf(column) === 'integer') assertIntegersApart(draft, to, key)
  const { generator } = column
  // Such an identity refuses every key that an insert gives.
  if (generator && 'always' in generator && generator.always)
    draft.setColumn(key, { generator: { ...generator, always: false } })
  draft.notes.push(['keeps-default', placeLabel(key)])
}

/** A default is written for one kind of type. */
export function refuseOtherType(draft: Draft, key: Place): void {
  const column = draft.currentColumn(key)
  if (familyOf(column) === familyOf(key.column)) return
  throw refusal(
    `${placeLabel(key)} becomes ${column.type}, which its default was not written for. Leave --keep-default out, or choose a strategy whose keys fit ${key.column.type}.`,
  )
}

function assertIntegersApart(draft: Draft, strategy: Strategy, key: Place): void {
  const { catalog } = draft
  const { column } = key
  const { source } = definitionOf(strategy)
  const refuse = (why: string, otherwise = ''): never => {
    throw refusal(
      `--keep-default could give two rows of ${placeLabel(key)} one key: ${why}. Leave it out${otherwise}.`,
    )
  }
  const sequence = catalog.capabilities.generators.sequenceOf(column, catalog)
  if (!sequence && column.generator)
    refuse(
      `${catalog.product} counts on from the highest key in the table, which is the one that ${strategy.name} makes next`,
      ', or give the table a second key with add-key',
    )
  if (!sequence || !/^(nextval\([^()]*\))?$/s.test(column.default ?? ''))
    refuse(`nothing shows that its default, ${column.default}, stays clear of ${strategy.name} keys`)
  if ('layout' in source) {
    guardSequenceBelow(draft, key, strategy, source.layout)
    return
  }
  // It then draws its blocks from that very sequence.
  const sharesSequence =
    source.kind === 'hilo' && source.name === undefined && column.generator && 'sequence' in column.generator
  if (!sharesSequence)
    refuse(
      `its sequence and ${strategy.name} would count through the same numbers`,
      ', or choose flake53 or tsid',
    )
}

function guardSequenceBelow({ syntax, up }: Draft, key: Place, strategy: Strategy, layout: TimeLayout): void {
  const issued = syntax.highestIssued(key.table, key.column)
  const tick = syntax.divide(`${syntax.int64(nowMs(syntax))} - ${layout.epochMs}`, layout.unitMs)
  const reachedTick = syntax.divide(`${issued} + ${2n * SEQUENCE_REACH}`, 2n ** BigInt(layout.timeShift))
  up.guardData(
    `Checks that the sequence of ${placeLabel(key)} lies far below ${strategy.name} keys.`,
    `the sequence of ${placeLabel(key)} could reach ${strategy.name} keys. Leave --keep-default out or choose an earlier epoch.`,
    `select ${issued} as last_value from (select 1 as one) as one where ${reachedTick} >= ${tick}`,
  )
}
