import { KeywrightError, type Strategy } from '@keywright/core'
import { definitionOf, type KeySource, nodeRanges, onReset, type TimeLayout } from '@keywright/core/internal'
import type { EntityModel, KeyField } from '../host.js'
import type { Task } from '../task.js'
import { type AppKeyPair, AppStock, type SharedApp } from './app-stock.js'
import { CountedColumn } from './column.js'
import type { LeaseLine } from './line.js'
import { type NodeSource, NodeStock } from './node-stock.js'
import { layoutText } from './nodes.js'
import { BlockStock, PartitionStock } from './range-stock.js'
import { layoutName } from './seed.js'
import { adaptiveBlocks, fixedBlocks, pool } from './sizes.js'
import type { Stock } from './stock.js'
import { KeySupply } from './supply.js'

export type PairSupply<Tx> = KeySupply<Tx, AppKeyPair, AppStock>
type CounterSource = Extract<KeySource, { kind: 'hilo' | 'pooled' | 'partitioned' }>

const unhook: FinalizationRegistry<() => void> = new FinalizationRegistry((remove) => remove())

/** Every supply of one handle. Making one does no I/O. */
export class KeySupplies<Tx> {
  /** The `appId()` columns, above whose values every new application id must lie. */
  readonly appColumns: CountedColumn[]
  readonly #line: LeaseLine<Tx>
  readonly #all: KeySupply<Tx, unknown>[] = []
  readonly #byNodes = new Map<string, { supply: KeySupply<Tx, bigint>; columns: Set<string> }>()
  readonly #nodeUsers = new Map<string, { owner: string; layout: TimeLayout; source: KeySource }>()
  readonly #apps = new Map<string | undefined, SharedApp>()

  constructor(line: LeaseLine<Tx>) {
    this.#line = line
    this.appColumns = line.history.appColumns
    line.history.onChange = () => {
      for (const supply of this.#all) supply.replaceStock()
    }
  }

  /** Strategies of one layout and range share a node, so that a process needs one and not one per table. */
  ofNodes(
    source: NodeSource,
    owner: string,
    column?: readonly [EntityModel<Tx>, KeyField],
  ): KeySupply<Tx, bigint> {
    const id = `${layoutText(source.layout)} ${source.nodes} ${Boolean(source.layout.randomCounter)}`
    let shared = this.#byNodes.get(id)
    if (!shared) {
      const columns = new Set<string>()
      shared = { columns, supply: this.#add(owner, () => new NodeStock(owner, source, columns)) }
      this.#byNodes.set(id, shared)
    }
    if (column) shared.columns.add(layoutName(column[0].table, column[1].column))
    return shared.supply
  }

  ofCounter(source: CounterSource, model: EntityModel<Tx>, field: KeyField): KeySupply<Tx, bigint> {
    const column = new CountedColumn(model.table, field)
    return this.#add(column.name, (): Stock<bigint> => {
      if (source.kind === 'partitioned') return new PartitionStock(column, source.size)
      if (source.kind === 'pooled') return new BlockStock(column, pool(source.size, source.lowWater))
      return new BlockStock(column, source.blockSize ? fixedBlocks(source.blockSize) : adaptiveBlocks())
    })
  }

  ofPair(model: EntityModel<Tx>, app: KeyField, local: KeyField | undefined): PairSupply<Tx> {
    const { label } = definitionOf(app.strategy).source as { label?: string }
    const columns = {
      app: new CountedColumn(model.table, app),
      local: local && new CountedColumn(model.table, local),
    }
    this.appColumns.push(columns.app)
    return this.#add<AppKeyPair, AppStock>(columns.app.name, () => {
      const shared = this.#apps.get(label) ?? { appId: 0, unused: new Set<string>() }
      this.#apps.set(label, shared)
      return new AppStock(columns, this.appColumns, label, shared)
    })
  }

  /** Refuses a fixed node that this handle could also lease, or that migrations stamp beside leased ones. */
  checkNodes(strategy: Strategy, owner: string): void {
    const { source } = definitionOf(strategy)
    if (source.kind !== 'fixed-node' && source.kind !== 'leased-node') return
    const { layout } = source
    const text = layoutText(layout)
    const user = { owner, layout, source }
    for (const other of this.#nodeUsers.values()) {
      if (layoutText(other.layout) !== text) continue
      const [fixed, leased] = source.kind === 'fixed-node' ? [user, other] : [other, user]
      if (fixed.source.kind !== 'fixed-node' || leased.source.kind !== 'leased-node') continue
      const { node } = fixed.source
      const [from, to] = leased.source.nodes
      const ranges = nodeRanges(layout)
      if ((node < from || node > to) && node !== ranges.migration) continue
      throw new KeywrightError(
        'INVALID_OPTION',
        `"${fixed.owner}" has the fixed node ${node}, but "${leased.owner}" leases nodes ${from} to ${to} of the same layout, and migrations use ${ranges.migration}. Choose a fixed node from 0 to ${ranges.fixed[1]}.`,
      )
    }
    this.#nodeUsers.set(`${text} ${source.kind === 'fixed-node' ? source.node : source.nodes}`, user)
  }

  *start(renewWhileIdle: boolean): Task<void> {
    for (const supply of this.#all) yield* supply.start(renewWhileIdle)
  }

  *close(): Task<void> {
    this.#apps.clear()
    for (const supply of this.#all) supply.renewWhileIdle = false
    for (const supply of this.#all) yield* supply.close()
    yield* this.#line.close()
  }

  #add<Key, S extends Stock<Key> = Stock<Key>>(name: string, make: () => S): KeySupply<Tx, Key, S> {
    if (this.#all.length === 0) unhook.register(this, KeySupplies.#resetWith(new WeakRef(this)))
    const supply = new KeySupply<Tx, Key, S>(this.#line, name, make)
    this.#all.push(supply)
    return supply
  }

  static #resetWith<Tx>(weak: WeakRef<KeySupplies<Tx>>): () => void {
    return onReset(() => {
      const supplies = weak.deref()
      if (!supplies) return
      supplies.#apps.clear()
      for (const supply of supplies.#all) supply.reset()
      for (const supply of supplies.#all) if (supply.renewWhileIdle) supply.renew()
    })
  }
}
