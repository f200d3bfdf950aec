// A script is one `do` block, so it is atomic under any client: one that opens no transaction, and one that carries
// on after an error. It needs no `begin` either, after which Prisma could neither record a failure nor say why.
import type { Step } from '../../changes/draft/step.js'
import { schemaStep } from './alter-table.js'
import { executed } from './generated.js'
import { dollarQuoted } from './syntax.js'

/** An error's context quotes each statement around it, which here is the whole script. Raised anew, it has none. */
const SHORTEN_FAILED_CHECK = 'exception when raise_exception then\n  raise exception using message = sqlerrm;'

export function script(steps: readonly Step[]): readonly Step[] {
  // A timeout that is set inside the block would not apply to the block itself.
  const start = steps.findIndex(({ kind }) => kind !== 'session')
  const work = steps.slice(start)
  if (start < 0 || work.flatMap(({ sql }) => sql).length === 1) return steps
  const block = `do ${dollarQuoted(`begin\n  ${executed(work).join('\n  ')}\n${SHORTEN_FAILED_CHECK}\nend`)}`
  const whole = schemaStep('One statement, so that all of it happens or none.', [block])
  return [...steps.slice(0, start), whole]
}
