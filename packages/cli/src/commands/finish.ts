import { changeOf, finishChange, introspect, type Plan, staleViews } from '@keywright/migrate/internal'
import type { Command } from 'commander'
import { beforeFinish, type PaceFlags, paceFlags, runOptionsOf } from '../changes/online.js'
import { assertReadsNumbers } from '../changes/text-reads.js'
import { verificationLines } from '../changes/verified.js'
import { type OpenDatabase, withDatabase, withReplicas } from '../databases/connect.js'
import { ORM_NAMES, readOrmName } from '../orms/detect.js'
import { assertCanConfirm, type ConfirmOptions, confirm } from '../terminal/confirm.js'
import { examples, start } from './command.js'

export function addFinish(program: Command): void {
  const command = paceFlags(program.command('finish'))
    .description('complete a change that was cut short, or swap in the new keys of an online one')
    .option('--orm <name>', `${ORM_NAMES.join(', ')} (default: the project's)`, readOrmName)
    .option('-y, --yes', 'do not ask first')
  examples(command, ['finish', 'finish --yes']).action(() => {
    const { project, options, terminal } = start<ConfirmOptions & PaceFlags & { orm?: string }>(command)
    assertCanConfirm('finish', options)
    return withDatabase(project, options, async (database) => {
      let cutOverMs: number | undefined
      const { outcome, plan, verification } = await withReplicas(project, options.replica, (replicas) =>
        finishChange(database.session, {
          replicas,
          ...runOptionsOf(options, terminal),
          onCutOver(ms): void {
            cutOverMs = ms
          },
          async confirm(prepared, resumeAt = 0): Promise<void> {
            await assertReadsNumbers(project, database, prepared.plan, resumeAt, options.orm)
            for (const line of beforeFinish(prepared.plan)) terminal.preface([line])
            await confirm(`Finish "${prepared.plan.title}" on ${database.description}?`, options)
          },
        }),
      )
      const finished = outcome !== 'unchanged'
      const toRefresh = plan ? await viewsToRefresh(database, plan) : []
      terminal.result(
        {
          outcome: finished ? 'finished' : outcome,
          title: plan?.title,
          cutOverMs,
          verification,
          staleViews: finished ? toRefresh : undefined,
        },
        () =>
          finished
            ? [
                `${terminal.colors.green('Finished')} ${plan?.title}.${cutOverMs === undefined ? '' : ` The swap took ${cutOverMs} ms.`}`,
                ...(verification?.checks.length ? verificationLines(verification, terminal.colors) : []),
                ...toRefresh.map((view) =>
                  terminal.colors.yellow(`The materialized view ${view} may hold the old keys. Refresh it.`),
                ),
              ]
            : ['Nothing to finish: no change is unfinished.'],
      )
    })
  })
}

/** The plan named these too, but it may be days old. */
async function viewsToRefresh({ session }: OpenDatabase, plan: Plan): Promise<string[]> {
  if (!plan.online || !changeOf(plan).replacesKeys) return []
  const tables = plan.online.shadows.map(({ table }) => table)
  return staleViews(await introspect(session), tables)
}
