import { wrapAnsi } from 'fast-wrap-ansi'

const LISTED_NAMES = 4
const NARROWEST_TEXT = 30
const BYTE_UNITS: readonly string[] = ['byte', 'kilobyte', 'megabyte', 'gigabyte', 'terabyte']

/** Text after a `lead` such as an indent or a label. On a terminal `width` columns wide, further lines start under it. */
export function paragraph(lead: string, text: string, width: number | undefined): string[] {
  if (width === undefined) return [lead + text]
  const lines = wrapAnsi(text, Math.max(NARROWEST_TEXT, width - lead.length)).split('\n')
  return lines.map((line, at) => (at === 0 ? lead : ' '.repeat(lead.length)) + line)
}

/** As in `users, orders and lines`. A long list is cut short, and says by how many. */
export function listed(names: readonly string[]): string {
  const shown = names.slice(0, LISTED_NAMES)
  const isLong = names.length > LISTED_NAMES + 1
  return new Intl.ListFormat('en-GB').format(
    isLong ? [...shown, `${names.length - shown.length} more`] : names,
  )
}

/** To two digits, as in `1.2 GB`. */
export function byteSize(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.max(1, Math.floor(Math.log10(bytes) / 3)))
  const format = { style: 'unit', unit: BYTE_UNITS[power], maximumSignificantDigits: 2 } as const
  return (bytes / 1000 ** power).toLocaleString('en-US', format)
}
