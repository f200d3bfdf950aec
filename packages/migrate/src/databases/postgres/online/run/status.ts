import { KeywrightError } from '@keywright/core'
import type { Plan } from '../../../../plan/model.js'
import type { Entry } from '../../../../run/journal.js'
import { ONLINE_FORMAT, type OnlineProgress, type OnlineStatus, type OnlineStep } from '../../../online.js'

/** Throws `FORMAT_TOO_NEW` for a plan in the journal that this release cannot run. */
export function assertKnownPlan({ online, title }: Plan): void {
  if (online && online.format > ONLINE_FORMAT)
    throw new KeywrightError('FORMAT_TOO_NEW', `A later release began "${title}". Upgrade Keywright.`)
}

export function stepsOf({ steps }: Plan): readonly OnlineStep[] {
  return steps as readonly OnlineStep[]
}

export function cutOverAt(plan: Plan): number {
  return stepsOf(plan).findIndex(({ action }) => action.kind === 'cut-over')
}

export function onlineStatus(plan: Plan, { step, online }: Entry['progress']): OnlineStatus | undefined {
  if (!plan.online) return undefined
  if (online?.aborting) return { phase: 'aborting', step: undefined }
  const next = stepsOf(plan)[step]
  const phase = next?.phase ?? 'cleanup'
  if (phase === 'cut-over') return { phase: 'ready', step: undefined }
  const backfill = phase === 'backfill' && online?.backfill ? estimate(online.backfill) : undefined
  return { phase, step: next?.reason, backfill }
}

export function estimate({
  done,
  total,
  spentMs,
}: NonNullable<OnlineProgress['backfill']>): NonNullable<OnlineStatus['backfill']> {
  return { share: done / total, secondsLeft: Math.ceil(((spentMs / done) * (total - done)) / 1000) }
}
