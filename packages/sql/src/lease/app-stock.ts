import type { Task } from '../task.js'
import { APP_COUNTER, defaultLabel, issueApp, MAX_APP_ID, newToken, stillIssued } from './apps.js'
import type { CountedColumn } from './column.js'
import { publish } from './events.js'
import { type Ledger, larger, smaller } from './ledger.js'
import type { Stock } from './stock.js'

export interface AppKeyPair {
  readonly appId: number
  readonly localId: number
}

export interface PairColumns {
  readonly app: CountedColumn
  /** Absent where `appId()` only marks a row's origin. */
  readonly local: CountedColumn | undefined
}

/** A handle's newest application id for one label, which each of its tables may use once. */
export interface SharedApp {
  appId: number
  /** The columns that the id lies above, less those that have counted under it. */
  unused: Set<string>
}

/** The first application id above all that these columns hold. */
export function* firstFreeApp(ledger: Ledger, columns: Iterable<CountedColumn>): Task<bigint> {
  let min = 1n
  for (const column of columns) min = larger(min, (yield* column.bounds(ledger)).min)
  return min
}

/** The stock of `appId()` with `localId()`: one application id, and the local ids that are left under it. */
export class AppStock implements Stock<AppKeyPair> {
  readonly stale: boolean = false
  appId: number | undefined
  left = 0
  readonly #columns: PairColumns
  readonly #everyApp: readonly CountedColumn[]
  readonly #label: string | undefined
  readonly #shared: SharedApp
  readonly #token: bigint = newToken()
  #lastLocal = 0

  /** `everyApp` holds the handle's `appId()` columns, this one included. */
  constructor(
    columns: PairColumns,
    everyApp: readonly CountedColumn[],
    label: string | undefined,
    shared: SharedApp,
  ) {
    this.#columns = columns
    this.#everyApp = everyApp
    this.#label = label
    this.#shared = shared
  }

  get low(): boolean {
    return this.left * 3 <= this.#lastLocal
  }

  take(): AppKeyPair | undefined {
    if (this.left === 0) return undefined
    this.left--
    return { appId: this.appId as number, localId: ++this.#lastLocal }
  }

  drop(): void {
    this.left = 0
    this.#shared.unused.clear()
  }

  *lease(ledger: Ledger): Task<void> {
    const { app, local } = this.#columns
    const { max } = yield* app.facts(ledger)
    const locals = smaller(local ? (yield* local.facts(ledger)).max : MAX_APP_ID, MAX_APP_ID)
    const shared = this.#shared
    const reusable = !ledger.inTransaction && shared.appId <= max && shared.unused.delete(app.name)
    this.appId = reusable ? shared.appId : yield* this.#issue(ledger, max)
    this.#lastLocal = 0
    this.left = Number(locals)
    app.watch(BigInt(this.appId + 1), max)
  }

  confirm(ledger: Ledger): Task<boolean> {
    return stillIssued(ledger, this.appId ?? 0, this.#token)
  }

  *#issue(ledger: Ledger, max: bigint): Task<number> {
    const { name } = this.#columns.app
    const columns = [...this.#everyApp]
    const min = larger(yield* firstFreeApp(ledger, columns), BigInt((this.appId ?? 0) + 1))
    const appId = yield* issueApp(ledger, this.#label ?? defaultLabel(), { name, min, max }, this.#token)
    if (!ledger.inTransaction) {
      this.#shared.appId = appId
      this.#shared.unused = new Set(columns.map((column) => column.name).filter((other) => other !== name))
    }
    publish({ type: 'application', name: APP_COUNTER, appId })
    return appId
  }
}
