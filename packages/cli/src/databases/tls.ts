import { readFileSync } from 'node:fs'
import type { ConnectionOptions } from 'node:tls'
import { usageError } from '../terminal/usage-error.js'
import type { ServerAddress } from './address.js'

type TlsMode = 'off' | 'prefer' | 'encrypt' | 'verify-ca' | 'verify-full'

/** The spellings of libpq, MySQL, node-postgres and Prisma. */
const MODES: Readonly<Record<TlsMode, readonly string[]>> = {
  off: ['disable', 'disabled', 'false', '0'],
  prefer: ['allow', 'prefer', 'preferred'],
  encrypt: ['require', 'required', 'no-verify', 'accept-invalid-certs'],
  'verify-ca': ['verify-ca'],
  'verify-full': ['verify-full', 'verify-identity', 'strict', 'true', '1'],
}

export type Tls = ConnectionOptions | undefined

/** The TLS settings to try, in order. Only `prefer` gives two: with TLS, then without. */
export function tlsAttempts(
  address: ServerAddress,
  defaultMode: (address: ServerAddress, usual: 'verify-full' | 'disable') => string,
): Tls[] {
  const { parameters } = address
  const file = (name: string): Buffer | undefined => {
    const path = parameters.get(name)
    try {
      return path === undefined || path === 'system' ? undefined : readFileSync(path)
    } catch {
      throw usageError(`Cannot read ${path}, which the URL gives as ${name}.`)
    }
  }
  // Prisma's `sslcert` is the server's authority; libpq's is the client's certificate, and comes with a key.
  const key = file('sslkey')
  const ca = file('sslrootcert') ?? file('sslca') ?? (key ? undefined : file('sslcert'))
  const pfx = file('sslidentity')
  const accept = parameters.get('sslaccept')
  const given =
    (accept === 'strict' ? accept : undefined) ??
    parameters.get('sslmode') ??
    accept ??
    parameters.get('ssl') ??
    defaultMode(address, ca || key || pfx ? 'verify-full' : 'disable')
  const mode = modeOf(given)
  if (mode === 'off') return [undefined]
  const checksAuthority = mode.startsWith('verify') || (ca !== undefined && accept === undefined)
  const options: ConnectionOptions = {
    ca,
    key,
    pfx,
    cert: key && file('sslcert'),
    passphrase: parameters.get('sslpassword'),
    rejectUnauthorized: checksAuthority,
    ...(mode === 'verify-full' ? {} : { checkServerIdentity: (): undefined => undefined }),
  }
  return mode === 'prefer' ? [options, undefined] : [options]
}

function modeOf(given: string): TlsMode {
  if (given.startsWith('{')) return /"rejectUnauthorized"\s*:\s*false/.test(given) ? 'encrypt' : 'verify-full'
  const spelling = given.toLowerCase().replaceAll('_', '-')
  const mode = (Object.keys(MODES) as TlsMode[]).find((candidate) => MODES[candidate].includes(spelling))
  if (mode) return mode
  throw usageError(
    `"${given}" is not a TLS mode. Use sslmode=disable, prefer, require, verify-ca or verify-full.`,
  )
}
