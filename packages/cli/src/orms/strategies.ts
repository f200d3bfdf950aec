import { KeywrightError, type Strategy } from '@keywright/core'
import { buildStrategy, type Literal, parseStrategy } from '@keywright/core/internal'
import { constantOf } from '../source/constants.js'
import { originalName } from '../source/imports.js'
import type { SourceFile } from '../source/source-file.js'
import { as, type Node } from '../source/syntax.js'
import {
  booleanOf,
  elementsOf,
  hasSpread,
  nameOf,
  optionOf,
  ownerOf,
  propertiesOf,
  stringOf,
} from '../source/values.js'

/** Marks the files in which a strategy may be declared. */
export const USES_KEYWRIGHT: RegExp = /(?:from|require\(|import\()\s*["'][^"'\n]*keywright|\.keyMap\(/

/** Options whose values are only known at run time, and do not bear on any check. */
const RUN_TIME: Readonly<Record<string, Literal | undefined>> = {
  node: 0,
  nodes: undefined,
  clock: undefined,
}

/** Builds strategies from source, which is never run. `undefined` means that only running it would tell. */
export class StrategyReader {
  #users: readonly SourceFile[] | undefined

  /** `find` gives the files in which an imported strategy may be declared. It is only called once one is looked for. */
  constructor(private readonly find: () => readonly SourceFile[]) {}

  get #files(): readonly SourceFile[] {
    this.#users ??= this.find()
    return this.#users
  }

  /** The strategy among the arguments of a column's helper, which may start with the column's name. */
  fromHelper(file: SourceFile, helper: Node | undefined): Strategy | undefined {
    const given = as(helper, 'CallExpression')?.arguments.find((each) => stringOf(each) === undefined)
    return this.#fromCode(file, given)
  }

  #fromCode(file: SourceFile, given: Node | undefined): Strategy | undefined {
    const [home, node] = this.#resolve(file, given)
    const call = as(node, 'CallExpression')
    const args = call?.arguments.map((argument) => literalOf(home, argument))
    if (!call || !args?.every((each) => each !== undefined)) return undefined
    return unlessInvalid(() => buildStrategy({ name: originalName(home, call.callee), args }))
  }

  /** The text inside a Prisma `@key(...)`. */
  fromAnnotation(text: string): Strategy | undefined {
    return unlessInvalid(() => {
      const call = parseStrategy(text)
      if (call.name !== 'use') return buildStrategy(call)
      const supplied = this.#files.flatMap((file) =>
        file.findAll('ObjectExpression').flatMap((object) => {
          const [home, strategies] = this.#resolve(file, optionOf(object, 'strategies'))
          return this.#fromCode(home, optionOf(strategies, String(call.args[0]))) ?? []
        }),
      )
      return supplied[0]
    })
  }

  #resolve(file: SourceFile, given: Node | undefined): [SourceFile, Node | undefined] {
    const node = constantOf(file, given)
    if (!node || !as(node, 'Identifier')) return [file, node]
    const name = { type: 'Identifier', name: originalName(file, node) }
    const [home, ...others] = this.#files.filter((other) => constantOf(other, name) !== name)
    return home && others.length === 0 ? [home, constantOf(home, name)] : [file, node]
  }
}

function unlessInvalid(build: () => Strategy | undefined): Strategy | undefined {
  try {
    return build()
  } catch (error) {
    if (error instanceof KeywrightError && error.code === 'INVALID_OPTION') return undefined
    throw error
  }
}

function literalOf(file: SourceFile, given: Node | undefined): Literal | undefined {
  const node = constantOf(file, given)
  const whole = (values: readonly (Literal | undefined)[]): Literal[] | undefined =>
    values.every((value) => value !== undefined) ? (values as Literal[]) : undefined
  if (as(node, 'ArrayExpression')) return whole(elementsOf(node).map((element) => literalOf(file, element)))
  const object = as(node, 'ObjectExpression')
  if (object) {
    if (hasSpread(object)) return undefined
    const entries: [string, Literal][] = []
    for (const { key, value } of propertiesOf(object)) {
      const name = nameOf(key) ?? ''
      const isRunTime = Object.hasOwn(RUN_TIME, name)
      const literal = isRunTime ? RUN_TIME[name] : literalOf(file, value)
      if (literal !== undefined) entries.push([name, literal])
      else if (!isRunTime) return undefined
    }
    return Object.fromEntries(entries)
  }
  const call = as(node, 'CallExpression')
  if (!call) return stringOf(node) ?? booleanOf(node) ?? as(node, 'NumericLiteral')?.value
  // The usual ways to write an epoch.
  const date = as(ownerOf(call.callee), 'NewExpression')
  const args = whole((date ?? call).arguments.map((argument) => literalOf(file, argument)))
  const callee = date ? `new ${nameOf(date.callee)}.${nameOf(call.callee)}` : file.textOf(call.callee)
  if (args && callee === 'Date.UTC') return Date.UTC(...(args as [number]))
  const parses = callee === 'Date.parse' || callee === 'new Date.getTime'
  return parses && args?.length === 1 ? Date.parse(String(args[0])) : undefined
}
