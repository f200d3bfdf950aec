import type { Command } from 'commander'
import { readStrategy } from '../changes/strategy.js'
import { type RatedReading, recognise } from '../inspect/recognise.js'
import { columns } from '../terminal/columns.js'
import { type Colors, Terminal } from '../terminal/terminal.js'
import { type CommonOptions, examples } from './command.js'

export function addInspect(program: Command): void {
  const command = program
    .command('inspect <id>')
    .description('recognise an id, and show its time, node and bit layout')
    .option('--as <strategy>', 'read it as this strategy only, with your own epoch or layout')
  examples(command, [
    'inspect 017f22e2-79b0-7cc3-98c4-dc0c0c07398f',
    'inspect 0AWE5HZP3SKTK --json',
    'inspect 175928847299117063 --as \'snowflake({ layout: "discord" })\'',
  ]).action((id: string) => {
    const options = command.optsWithGlobals<CommonOptions & { as?: string }>()
    const terminal = new Terminal(options.json === true)
    const as = options.as === undefined ? undefined : readStrategy(options.as).strategy
    const readings = recognise(id, Date.now(), as)
    terminal.result({ readings }, () => report(readings, terminal.colors))
  })
}

const titleOf = ({ format, variant }: RatedReading): string => (variant ? `${format} (${variant})` : format)

function report(readings: readonly RatedReading[], colors: Colors): string[] {
  const full = readings.filter((reading) => reading.likely || !readings[0]?.likely)
  const unlikely = readings.slice(full.length)
  const blocks = full.map((reading) => describe(reading, colors))
  if (readings.length > 1) blocks.unshift([`${readings.length} formats fit. --as picks one.`])
  if (unlikely.length > 0) {
    const rows = unlikely.map((reading) => [titleOf(reading), reading.time?.toISOString() ?? ''])
    blocks.push([colors.bold('Unlikely, going by the time'), ...columns(rows)])
  }
  return blocks.flatMap((lines, at) => (at === 0 ? lines : ['', ...lines]))
}

function describe(reading: RatedReading, colors: Colors): string[] {
  const { text, key, prefix, uuid, time, node, counter, layout, note } = reading
  const facts = Object.entries({ text, key, prefix, uuid, time: time?.toISOString(), node, counter })
    .filter(([, value]) => value !== undefined && value !== '')
    .map(([name, value]) => [name, String(value)])
  const fields = columns(
    layout.map(({ name, bits, value }) => [
      name,
      `${String(bits).padStart(2)} bits`,
      value.toString(2).padStart(bits, '0'),
    ]),
  )
  return [
    colors.bold(titleOf(reading)),
    ...columns([...facts, ...fields.map((line, at) => [at === 0 ? 'layout' : '', line.trim()])]),
    ...(note ? [`  ${colors.dim(note)}`] : []),
  ]
}
