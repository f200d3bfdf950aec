// Makes a throw-away server like one that a cloud runs, for `KEYWRIGHT_TEST_MANAGED`: the tests get an account that
// may create databases and roles, and is no superuser. MySQL and MariaDB also store table names in lower case.
// Their `autocommit = 0` is set by `test/migrate/support/session.ts`, as the tests' own applications never commit.
import { connectMysql, connectPostgres } from '../databases/raw-connection.ts'
import type { ServerKind } from '../selection.ts'

const ACCOUNT = 'managed'

/** The server must have this from its first start. */
export const MANAGED_MYSQL_SETTING = '--lower-case-table-names=1'

/** A role that it creates is its own to use, as before PostgreSQL 16. */
const POSTGRES = `create role ${ACCOUNT} login createdb createrole in role pg_monitor, pg_signal_backend;
  do $$ begin
    if current_setting('server_version_num')::int >= 160000 then
      alter role ${ACCOUNT} set createrole_self_grant = 'set, inherit';
    end if;
  end $$`

const ACCOUNTS = `${ACCOUNT}@'127.0.0.1', ${ACCOUNT}@localhost`
const MYSQL = `create user ${ACCOUNTS};
  grant select, insert, update, delete, create, drop, alter, index, references, trigger, event, execute, process,
    reload, show databases, create temporary tables, lock tables, create view, show view, create routine,
    alter routine, create user on *.* to ${ACCOUNTS} with grant option`

/** Gives the URL of that account. */
export async function makeManaged(kind: ServerKind, superuserUrl: string): Promise<string> {
  const driver = await (kind === 'postgres' ? connectPostgres : connectMysql)(superuserUrl)
  await driver.exec(kind === 'postgres' ? POSTGRES : MYSQL).finally(driver.close)
  return Object.assign(new URL(superuserUrl), { username: ACCOUNT }).href
}
