/**
 * `kw.next` and key maps need a key before its row exists, which a `serial` column or an ORM's own default does not
 * give. The refusal names the one command that lets Keywright make those keys, in the type that they have today.
 */
import { KeywrightError } from '@keywright/core'
import type { Session } from '../connection.js'
import { largestOf, readColumnFacts } from '../dialect/column-facts.js'
import type { EntityModel, Field, Host } from '../host.js'
import { shellWord } from '../shell-word.js'
import { type Task, wait } from '../task.js'

const LARGEST_UNSIGNED_INT: bigint = 2n ** 32n - 1n

export function* refuseWithoutOwnKey<Tx>(
  host: Host<Tx>,
  model: EntityModel<Tx>,
  session: Session<Tx>,
): Task<never> {
  const { name, schema } = model.table
  const table = shellWord(schema === undefined ? name : `${schema}.${name}`)
  const [key, ...others] = model.primaryKey
  const strategy = key && others.length === 0 ? yield* strategyFor(host, model, key, session) : undefined
  const remedy = strategy
    ? `Its rows keep their keys if you run this and migrate:\nkeywright generate adopt ${table} --to ${shellWord(strategy)}`
    : `To give it one beside its primary key, run this and migrate:\nkeywright generate add-key ${table} --column publicId --to uuidv7`
  throw new KeywrightError(
    'INVALID_OPTION',
    `"${model.name}" has no key that Keywright makes, so none can be had before its row exists. ${remedy}`,
    { entity: model.name },
  )
}

function* strategyFor<Tx>(
  host: Host<Tx>,
  model: EntityModel<Tx>,
  key: Field,
  session: Session<Tx>,
): Task<string | undefined> {
  const facts = yield* readColumnFacts(host.dialect, session, model.table, key.column)
  if (!facts) return key.generator && (key.generator === 'counter' ? 'hilo({ as: "number" })' : 'uuidv7')
  const largest = largestOf(facts.type)
  if (largest === undefined) return /uuid|char|text|binary\(16\)/i.test(facts.type) ? 'uuidv7' : undefined
  if (largest <= LARGEST_UNSIGNED_INT) return 'hilo({ as: "number" })'
  // How the ORM holds a 64-bit column depends on its declaration, and shows in any row.
  const [row] = yield* wait(model.rows.find({}, { limit: 1 }, session))
  const isNumber = row ? typeof row[key.property] === 'number' : !/big|int8/i.test(facts.type)
  return isNumber ? 'hilo({ as: "number" })' : 'hilo'
}
