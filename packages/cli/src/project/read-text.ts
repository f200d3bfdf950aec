import { readFileSync } from 'node:fs'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/** A file's text, as UTF-8 unless a byte-order mark says otherwise. Windows PowerShell writes UTF-16. */
export function readText(path: string): string {
  return legacyHookDecode(readFileSync(path))
}
