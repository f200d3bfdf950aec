/** Writes the low 20 bits of `value` as four digits. */
export function write20(codes: number[], at: number, value: number, digits: Uint8Array): void {
  codes[at] = digits[(value >>> 15) & 31] as number
  codes[at + 1] = digits[(value >>> 10) & 31] as number
  codes[at + 2] = digits[(value >>> 5) & 31] as number
  codes[at + 3] = digits[value & 31] as number
}

/** Writes a 48-bit time as ten digits. */
export function writeTime(codes: number[], at: number, ms: number, digits: Uint8Array): void {
  write20(codes, at, ms / 2 ** 30, digits)
  write20(codes, at + 2, ms / 2 ** 20, digits)
  write20(codes, at + 6, ms, digits)
}
