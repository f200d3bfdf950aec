/** A SHA-256 in hexadecimal. The parts are joined as JSON, so that no two lists give the same text. */
export async function digest(...parts: readonly unknown[]): Promise<string> {
  const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(JSON.stringify(parts)))
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, '0')).join('')
}
