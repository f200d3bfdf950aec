import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { diagnose, FINDING_CODES, type Finding } from '@keywright/migrate/internal'
import { type Command, InvalidArgumentError } from 'commander'
import { withDatabase } from '../databases/connect.js'
import { DATABASE_HELP } from '../databases/index.js'
import { type Report, reported, reportLines } from '../doctor/report.js'
import { examples, start } from './command.js'

interface Ignored {
  readonly code: string
  readonly table: string | undefined
}

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .description("find what is wrong with a database's keys, and print the fixes; change nothing")
    .option('--ignore <CODE[:table]>', 'leave out a finding that you accept; may be repeated', readIgnored)
    .option('--no-project', "examine only the database, and not this project's source")
  examples(command, [
    'doctor',
    `doctor --url ${DATABASE_HELP.example} --json`,
    'doctor --ignore RANDOM_KEY --ignore NO_PRIMARY_KEY:audit_log',
  ]).action(async () => {
    const { project, options, terminal } = start<{ ignore?: Ignored[]; project: boolean }>(command)
    const readsSource = options.project && existsSync(join(project.root, 'package.json'))
    const report = await withDatabase(project, options, async (database): Promise<Report> => {
      const unread: string[] = []
      const { tables, findings, unchecked } = await diagnose(database.poolableSession, {
        project: async (catalog) =>
          readsSource
            ? (await import('../doctor/project-facts.js')).readProject(
                project,
                catalog,
                database.configOf,
                unread,
              )
            : undefined,
      })
      const kept = findings.filter((finding) => !options.ignore?.some((rule) => covers(rule, finding)))
      return {
        database: database.description,
        tables,
        findings: kept.map((finding) => reported(finding, options)),
        ignored: findings.length - kept.length,
        unchecked: [...unchecked, ...unread],
      }
    })
    terminal.result(report, () => reportLines(report, terminal.colors))
    if (report.findings.some(({ severity }) => severity !== 'info')) process.exitCode = 1
  })
}

function readIgnored(text: string, earlier: readonly Ignored[] = []): Ignored[] {
  const rules = text.split(',').map((rule) => {
    const [typed = '', ...table] = rule.split(':')
    const code = FINDING_CODES.find((each) => each === typed.trim().toUpperCase().replaceAll('-', '_'))
    if (code === undefined) throw new InvalidArgumentError(`Choose from ${FINDING_CODES.join(', ')}.`)
    return { code, table: table.length > 0 ? table.join(':').trim().toLowerCase() : undefined }
  })
  return [...earlier, ...rules]
}

function covers({ code, table }: Ignored, finding: Finding): boolean {
  return code === finding.code && (table === undefined || table === finding.table?.toLowerCase())
}
