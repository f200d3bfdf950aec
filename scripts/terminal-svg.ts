// Draws a terminal's lines as SVG. It knows the styles that a plan has, and throws at any other.

const FONT_PX = 14
const CELL_PX = 8.4
const LINE_PX = 19
const MARGIN_PX = 20

const STYLE_SHEET = `text { font: ${FONT_PX}px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace; fill: #c9d1d9 }
.bold { font-weight: bold; fill: #ffffff } .dim { fill: #8b949e } .yellow { fill: #e3b341 }`

/** By their ANSI codes. */
const STARTS: Readonly<Record<string, string>> = { 1: 'bold', 2: 'dim', 33: 'yellow' }
const ENDS: Readonly<Record<string, readonly string[]>> = { 22: ['bold', 'dim'], 39: ['yellow'] }
const STYLE_CODE = new RegExp(`${String.fromCharCode(27)}\\[(\\d+)m`)

export function terminalSvg(lines: readonly string[], columns: number): string {
  const width = Math.ceil(columns * CELL_PX) + 2 * MARGIN_PX
  const height = lines.length * LINE_PX + 2 * MARGIN_PX
  const styles = new Set<string>()
  const texts = lines.map((line, at) => {
    const baseline = MARGIN_PX + FONT_PX + at * LINE_PX
    return `<text x="${MARGIN_PX}" y="${baseline}" xml:space="preserve">${spansOf(line, styles)}</text>`
  })
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>A plan of Keywright in a terminal</title>
<style>${STYLE_SHEET}</style>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${texts.join('\n')}
</svg>
`
}

/** `styles` are those in force. They carry on from one line to the next. */
function spansOf(line: string, styles: Set<string>): string {
  let spans = ''
  for (const [at, part] of line.split(STYLE_CODE).entries()) {
    const isCode = at % 2 === 1
    if (isCode) applyCode(part, styles)
    else if (part !== '') spans += `<tspan class="${[...styles].join(' ')}">${escaped(part)}</tspan>`
  }
  return spans
}

function applyCode(code: string, styles: Set<string>): void {
  const [start, ends] = [STARTS[code], ENDS[code]]
  if (start) styles.add(start)
  else if (ends) for (const style of ends) styles.delete(style)
  else throw new Error(`The picture has no style for the ANSI code ${code}.`)
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
}
