import type { ServerKind } from '../selection.ts'
import { connectMysql } from './raw-connection.ts'

export const URL_VARIABLE = {
  postgres: 'KEYWRIGHT_TEST_POSTGRES_URL',
  mariadb: 'KEYWRIGHT_TEST_MYSQL_URL',
  mysql: 'KEYWRIGHT_TEST_MYSQL_URL',
} as const

const flavours = new Map<string, ServerKind>()

/** The server that the environment names. The MySQL variable may list two URLs: each server says what it is. */
export async function serverUrl(kind: ServerKind): Promise<string | undefined> {
  const urls = (process.env[URL_VARIABLE[kind]] ?? '').split(/[\s,]+(?=\w+:\/\/)/).filter(Boolean)
  if (kind === 'postgres') return urls[0]
  for (const url of urls) {
    if (!flavours.has(url)) flavours.set(url, await flavourOf(url))
    if (flavours.get(url) === kind) return url
  }
  return undefined
}

async function flavourOf(url: string): Promise<ServerKind> {
  const driver = await connectMysql(url)
  const { rows } = await driver.run('select version() as version', []).finally(driver.close)
  return /mariadb/i.test(rows[0]?.version) ? 'mariadb' : 'mysql'
}
