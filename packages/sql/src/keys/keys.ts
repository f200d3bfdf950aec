import { type KeyValue, KeywrightError, type Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { Autocommit } from '../autocommit.js'
import type { Session } from '../connection.js'
import type { EntityModel, Host, KeyField } from '../host.js'
import { type Application, findApp } from '../lease/apps.js'
import { Issuer } from '../lease/issuer.js'
import { LeaseLine } from '../lease/line.js'
import { settingError } from '../lease/settings.js'
import { KeySupplies } from '../lease/supplies.js'
import { isMissing, type Row } from '../row.js'
import type { TableAccess } from '../tables/access.js'
import type { Task } from '../task.js'
import { freshVersion, keyCanReturn } from '../versions/first-version.js'
import { keyText } from '../versions/locator.js'
import { inWorkerd } from '../workerd.js'
import { ColumnChecks } from './column-checks.js'
import { type ColumnKeySource, type Draw, leasedSource, localSource } from './fillers.js'
import { type KeyPlan, planKeys, sourceOf } from './plan.js'
import { Spellings } from './spellings.js'

export interface StartOptions {
  /**
   * Whether to renew node leases on a timer, so that `inHand` stamps the right time after a quiet spell.
   * The default is true. Callers that only use `fill` can wait for a renewal, and let the database sleep.
   */
  readonly renewWhileIdle?: boolean
}

/** One handle's keys, from every kind of source. */
export class HandleKeys<Tx> {
  readonly host: Host<Tx>
  readonly tables: TableAccess<Tx>
  readonly autocommit: Autocommit<Tx> = new Autocommit()
  readonly spellings: Spellings<Tx>
  readonly #checks: ColumnChecks<Tx>
  readonly #line: LeaseLine<Tx>
  readonly #supplies: KeySupplies<Tx>
  readonly #plans = new Map<EntityModel<Tx>, KeyPlan<Tx>>()
  #allPlanned = false

  constructor(host: Host<Tx>, tables: TableAccess<Tx>) {
    this.host = host
    this.tables = tables
    this.spellings = new Spellings(host)
    this.#checks = new ColumnChecks(host)
    this.#line = new LeaseLine(host, tables)
    this.#supplies = new KeySupplies(this.#line)
  }

  /** Checks the declarations against the database and takes the first stock. `fill` also works without it. */
  *start({ renewWhileIdle = true }: StartOptions = {}): Task<void> {
    this.#planAll()
    try {
      yield* this.#askDatabase()
      // There the first insert leases, and no timer keeps a Durable Object awake.
      if (!inWorkerd) yield* this.#supplies.start(renewWhileIdle)
    } catch (error) {
      // The caller gets no handle to close.
      yield* this.close()
      throw error
    }
  }

  /** Gives back node leases, and drops the other stock. A key that is asked for later is leased anew. */
  close(): Task<void> {
    return this.#supplies.close()
  }

  /**
   * A key without waiting, in the field's type. Throws `KEYS_EXHAUSTED` if the stock is empty, unless the
   * host is synchronous and can refill it on the spot.
   */
  inHand(model: EntityModel<Tx>, field: KeyField): KeyValue {
    return this.stockOf(model, field)()
  }

  /** `inHand` for one field, looked up once. */
  stockOf(model: EntityModel<Tx>, field: KeyField): () => KeyValue {
    return this.#source(model, field).inHand
  }

  /** The version that a new row starts at. */
  firstVersion(model: EntityModel<Tx>): number {
    return keyCanReturn(model, this.#checks.counterRepeats(model)) ? freshVersion() : 1
  }

  /** Fills in each key that is `undefined` or `null`, apart from those that the database makes. */
  *fillKeys(model: EntityModel<Tx>, rows: readonly Row[], session: Session<Tx>): Task<void> {
    const { fillers } = this.#plan(model)
    const due = !this.#checks.passed(model) && !this.#checks.justMissed(model)
    if (due) yield* this.#checkColumns(model, session)
    for (const filler of fillers) {
      const rest = filler(rows, session)
      if (rest) yield* rest
    }
  }

  /**
   * `fillKeys` for an insert. Where a deleted row's key can come again, it also replaces a version that is
   * missing or 1.
   */
  *fill(model: EntityModel<Tx>, rows: readonly Row[], session: Session<Tx>): Task<void> {
    // The insert can only succeed if a table that was missing has come since, and then it must be checked.
    this.#checks.forgetMiss(model)
    yield* this.fillKeys(model, rows, session)
    if (!model.version || !keyCanReturn(model, this.#checks.counterRepeats(model))) return
    const { property } = model.version
    for (const row of rows)
      if (isMissing(row[property]) || keyText(row[property]) === '1') row[property] = freshVersion()
  }

  /** The entity's generated key, which `kw.next` and key maps draw: the one in the primary key, if any. */
  ofEntity(model: EntityModel<Tx>): { field: KeyField; draw: Draw<Tx> } | undefined {
    const made = model.keys.filter((key) => sourceOf(key).kind !== 'database')
    const field =
      made.find((key) => model.primaryKey.some((part) => part.property === key.property)) ?? made[0]
    return field && { field, draw: this.#source(model, field).draw }
  }

  /** Keys of a strategy that belongs to no entity, in the strategy's type. `owner` names the user in errors. */
  ofStrategy(strategy: Strategy, owner: string): Draw<Tx> {
    const { source, valueType } = definitionOf(strategy, owner)
    const name = owner.replaceAll('"', "'")
    this.#planAll()
    this.#supplies.checkNodes(strategy, name)
    if (source.kind === 'local' || source.kind === 'fixed-node')
      return localSource<Tx>(() => strategy.next()).draw
    if (source.kind === 'leased-node')
      return leasedSource(this.#supplies.ofNodes(source, name), valueType).draw
    throw new KeywrightError(
      'INVALID_OPTION',
      `${owner} cannot make keys with ${strategy.name}(), which needs a table. Give it an entity, or a strategy such as tsid().`,
    )
  }

  /** Looks an application id up in the registry. */
  application(appId: number, session: Session<Tx>): Task<Application | undefined> {
    if (!Number.isSafeInteger(appId)) {
      throw new KeywrightError('INVALID_KEY', 'An application id is a whole number, such as 37.')
    }
    return this.#line.read(session, 'Application ids are kept in a registry', (ledger) =>
      findApp(ledger, appId),
    )
  }

  /** Leases for holders outside this process. */
  issuer(): Issuer<Tx> {
    this.#planAll()
    return new Issuer(this.#line, this.#supplies.appColumns)
  }

  *#askDatabase(): Task<void> {
    try {
      const session = this.host.session(undefined)
      yield* this.autocommit.ask(this.host, session)
      yield* this.#checks.run(this.host.entities, session)
    } catch (error) {
      // An application may start before its database does. Both are asked again before they matter.
      if (error instanceof KeywrightError) throw error
    }
  }

  /** For leased keys, a database that does not answer is the same outage here as at the lease that comes next. */
  *#checkColumns(model: EntityModel<Tx>, session: Session<Tx>): Task<void> {
    try {
      yield* this.#checks.run([model], session)
    } catch (cause) {
      const isLeased = model.keys.some((key) => sourceOf(key).kind === 'leased-node')
      if (cause instanceof KeywrightError || session.inTransaction || !isLeased) throw cause
      const message = `"${model.name}" has no keys until its table is checked, and the database did not answer: see the cause. Try again when it is back.`
      throw settingError(model.name, cause) ?? new KeywrightError('KEYS_EXHAUSTED', message, { cause })
    }
  }

  #source(model: EntityModel<Tx>, field: KeyField): ColumnKeySource<Tx> {
    const source = this.#plan(model).sources.get(field.property)
    if (source) return source
    throw new KeywrightError('INVALID_OPTION', `"${model.name}.${field.property}" is not a key column.`)
  }

  #plan(model: EntityModel<Tx>): KeyPlan<Tx> {
    this.#planAll()
    return this.#plans.get(model) ?? this.#addPlan(model)
  }

  /** All entities are planned together, so that a clash between two is refused before either has a key. */
  #planAll(): void {
    if (this.#allPlanned) return
    for (const model of this.host.entities) if (!this.#plans.has(model)) this.#addPlan(model)
    this.#allPlanned = true
  }

  #addPlan(model: EntityModel<Tx>): KeyPlan<Tx> {
    const plan = planKeys(model, this.#supplies)
    this.#plans.set(model, plan)
    return plan
  }
}
