import { dollarQuoted } from '../syntax.js'
import type { Facts } from './facts.js'

/**
 * A function that runs as the one who migrates, so that the application's roles need no new grants, and
 * that finds the same tables whatever the caller's `search_path` is.
 */
export function routine(facts: Facts, head: string, returns: string, body: string, settings = ''): string {
  return `create or replace function ${head} returns ${returns} language plpgsql security definer
set search_path = pg_catalog, ${facts.searchPath}, pg_temp${settings} as ${dollarQuoted(`\n${body}\n`)}`
}
