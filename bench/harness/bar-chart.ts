export interface Bars {
  readonly name: string
  /** One for each panel. */
  readonly values: readonly number[]
}

const LABELS: number = 180
const PANEL: number = 220
const LINE: number = 24

/** An SVG of panels side by side, each with one bar for every row and a scale of its own. */
export function barChart(panels: readonly string[], rows: readonly Bars[]): string {
  const width = LABELS + panels.length * PANEL
  const height = (rows.length + 2) * LINE
  const y = (row: number): number => (row + 2) * LINE
  const labels = rows.map(
    ({ name }, row) => `<text x="${LABELS - 12}" y="${y(row)}" text-anchor="end">${name}</text>`,
  )
  const bars = panels.flatMap((title, panel) => {
    const x = LABELS + panel * PANEL
    const values = rows.map((row) => row.values[panel] as number)
    return [
      `<text x="${x}" y="${y(-1)}" font-weight="bold">${title}</text>`,
      ...values.map((value, row) => {
        const length = Math.round(((PANEL - 56) * value) / Math.max(...values))
        return (
          `<rect x="${x}" y="${y(row) - 13}" width="${length}" height="16" rx="2" fill="#3b6ea5"/>` +
          `<text x="${x + length + 6}" y="${y(row)}">${value.toFixed(value < 40 ? 1 : 0)}</text>`
        )
      }),
    ]
  })
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    `<title>${panels.join('; ')}</title>`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...labels,
    ...bars,
    '</svg>\n',
  ].join('\n')
}
