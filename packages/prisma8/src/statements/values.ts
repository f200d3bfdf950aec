import type { SqlMiddleware } from '@prisma/orm-postgres/family-runtime'
import type { Given } from './conditions.js'

type ParameterMutator = NonNullable<Parameters<NonNullable<SqlMiddleware['beforeEncode']>>[2]>

/** The values with which one run of a statement is sent, by their nodes in its syntax tree. */
export class RunValues {
  readonly #mutator: ParameterMutator
  readonly #values = new Map<unknown, unknown>()

  constructor(mutator: ParameterMutator) {
    this.#mutator = mutator
    for (const { ref, value } of mutator.entries()) this.#values.set(ref, value)
  }

  get(node: Given): unknown {
    return node.kind === 'literal' ? node.value : this.#values.get(node)
  }

  set(node: Given, value: unknown): void {
    if (node.kind === 'literal' || this.#values.get(node) === value) return
    this.#values.set(node, value)
    this.#mutator.replaceValue(node as never, value)
  }
}
