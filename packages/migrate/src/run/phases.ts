// Where an unfinished change stands, and what may be done from there. `apply` takes an online change as far as
// `finishAt`. `finish` takes it through the cut-over, and `abort` works until then. A locking change has no phases.
import type { ActiveRun } from '../databases/executor.js'
import { estimateBackfill, type OnlineStatus } from '../databases/online.js'
import type { StoredStep } from '../journal-format.js'
import { refusal } from '../refusal.js'

export function isCutOver({ action }: StoredStep): boolean {
  return action?.kind === 'cut-over'
}

/** As much of a run as tells where it stands. */
interface RunPosition {
  readonly plan: { readonly steps: readonly StoredStep[] }
  readonly progress: { readonly step: number }
}

export function hasCutOver({ plan, progress }: RunPosition): boolean {
  return plan.steps.slice(0, progress.step).some(isCutOver)
}

/** Whether `apply` has yet to bring both shapes in step. */
export function awaitsApply({ plan, progress }: ActiveRun): boolean {
  return progress.step < (plan.online?.finishAt ?? 0)
}

export function assertBeforeCutOver(run: ActiveRun): void {
  if (hasCutOver(run))
    throw refusal(
      `"${run.plan.title}" has swapped its new keys in, and can only go on. Run "keywright finish".`,
    )
}

export function assertNotAborting({ plan, progress }: ActiveRun): void {
  if (progress.online?.aborting)
    throw refusal(`"${plan.title}" is half taken back. Run "keywright abort" again.`)
}

export function onlineStatus({ plan, progress: { step, online } }: ActiveRun): OnlineStatus | undefined {
  if (!plan.online) return undefined
  if (online?.aborting) return { phase: 'aborting', step: undefined }
  const next = plan.steps[step]
  const phase = next?.phase ?? 'cleanup'
  if (phase === 'cut-over') return { phase: 'ready', step: undefined }
  const backfill = phase === 'backfill' && online?.backfill ? estimateBackfill(online.backfill) : undefined
  return { phase, step: next?.reason, backfill }
}
