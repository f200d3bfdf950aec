// PostgreSQL ties a view to the columns that it names, and a change then makes the view again. It keeps no such tie
// for a whole row, as in `to_jsonb(u)`, nor for what a routine reads. A materialized view of that kind would go on
// holding the old keys. This follows each one through its views and routines to the tables that it reads that way.
import type { HiddenReader } from '../../catalog/model.js'
import type { MigrationConnection } from '../../connection.js'
import { readJson, schemaOf, tableName } from './catalog-sql.js'

const RELATION = "'pg_class'::regclass::oid"
const ROUTINE = "'pg_proc'::regclass::oid"
/** Lower numbers are the server's own. */
const FIRST_OID = 16384

/** What the view `reached` uses. Column 0 in its stored query stands for a whole row. */
const USED_BY_VIEW = `
  select d.refclassid, d.refobjid, d.refclassid = ${ROUTINE} or strpos(r.ev_action::text, ':varattno 0 ') > 0
  from pg_rewrite r join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
  where reached.class = ${RELATION} and r.ev_class = reached.object and r.rulename = '_RETURN'
    and d.refclassid in (${RELATION}, ${ROUTINE}) and d.refobjid >= ${FIRST_OID}`

/** Text in lower case, with one space between and around its words. */
function inWords(text: string): string {
  return `regexp_replace(' ' || lower(${text}) || ' ', '[^[:alnum:]_]+', ' ', 'g')`
}

/** The relations and routines whose names stand in the text of the routine `reached`, in whichever schema. */
const NAMED_BY_ROUTINE = `
  select named.class, named.object, true
  from (
    select ${inWords('prosrc')} as words from pg_proc where reached.class = ${ROUTINE} and oid = reached.object offset 0
  ) as routine, (
    select ${RELATION}, oid, relname from pg_class where relkind in ('r', 'p', 'v', 'm') and oid >= ${FIRST_OID}
    union all select ${ROUTINE}, oid, proname from pg_proc where oid >= ${FIRST_OID}
  ) as named (class, object, name)
  where strpos(routine.words, ${inWords('named.name')}) > 0`

const HIDDEN_READERS = `
  with recursive reached (view, class, object, hidden) as (
    select oid, ${RELATION}, oid, false from pg_class where relkind = 'm' and relispopulated
    union
    select view, used.class, used.object, reached.hidden or used.hidden
    from reached, lateral (${USED_BY_VIEW} union all ${NAMED_BY_ROUTINE}) as used (class, object, hidden)
  )
  select ${schemaOf('v')} as schema, v.relname as name, reads
  from (
    select view, json_agg(${tableName('reached.object')}) as reads from reached
    where hidden and class = ${RELATION} and object <> view group by view
  ) as readers join pg_class v on v.oid = view order by 1, 2`

export function readHiddenReaders(connection: MigrationConnection): Promise<HiddenReader[]> {
  return readJson<HiddenReader>(connection, HIDDEN_READERS)
}
