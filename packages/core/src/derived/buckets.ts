/** The units of a time pattern, coarsest first. A pattern's precision is how many of them it has. */
export const UNITS: readonly string[] = ['yyyy', 'MM', 'dd', 'HH']
export const UNIT = /yyyy|MM|dd|HH/g

/** `time`, which must be in the years 0 to 9999, by `pattern` in UTC. */
export function writeBucket(pattern: string, time: Date): string {
  const values = time.toISOString().split(/\D/)
  return pattern.replace(UNIT, (unit) => values[UNITS.indexOf(unit)] as string)
}

/** The start of the bucket that `text` spells by `pattern`; an invalid Date if there is none. */
export function readBucket(pattern: string, text: string): Date {
  const [year, month, day, hour] = UNITS.map((unit, index) => {
    const at = pattern.indexOf(unit)
    return at < 0 ? (index < 3 ? '01' : '00') : text.slice(at, at + unit.length)
  })
  return new Date(`${year}-${month}-${day}T${hour}:00Z`)
}
