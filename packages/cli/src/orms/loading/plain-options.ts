import type { DriverOptions } from './loaded-config.js'

/** Options whose functions take part in connecting. Any other function only shapes results or a pool. */
const CONNECTING = ['ssl', 'stream', 'socket', 'authPlugins']

/** A driver's options as data that can leave this process. A function that gives the password is called. */
export async function plainOptions(options: DriverOptions | undefined): Promise<DriverOptions | undefined> {
  if (options === undefined) return undefined
  const plain: Record<string, unknown> = {}
  for (const [name, given] of Object.entries(options)) {
    const value: unknown = name === 'password' && typeof given === 'function' ? await given() : given
    if (value === undefined) continue
    if (!holdsFunction(value)) plain[name] = value
    else if (CONNECTING.includes(name))
      throw new Error(`Its option "${name}" holds a function, which Keywright cannot hand to the driver`)
  }
  return plain
}

function holdsFunction(value: unknown): boolean {
  try {
    structuredClone(value)
    return false
  } catch {
    return true
  }
}
