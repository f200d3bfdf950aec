import { invalidOption } from '../options.js'

export type Literal = string | number | boolean | readonly Literal[] | { readonly [name: string]: Literal }

/** A strategy as it was spelt. `use("name")` is a call like any other. */
export interface StrategyCall {
  readonly name: string
  readonly args: readonly Literal[]
}

const MAX_LENGTH = 2000
const MAX_DEPTH = 6
const NAME = /[A-Za-z_$][\w$]*/y
const NUMBER = /-?(0|[1-9](_?\d)*)(\.\d+)?(e\+?\d+)?(?![\w.])/y
const STRING = /"([^"\\\n]|\\["'\\])*"|'([^'\\\n]|\\["'\\])*'/y

class AnnotationReader {
  private at = 0
  private readonly text: string

  constructor(text: string) {
    this.text = text
  }

  call(): StrategyCall {
    const name = this.take(NAME) ?? this.fail('the name of a strategy')
    const args = this.take(/\(/y) ? this.list(')', () => this.literal(1)) : []
    return this.take(/$/y) === undefined ? this.fail('nothing more') : { name, args }
  }

  private literal(depth: number): Literal {
    if (depth > MAX_DEPTH) this.fail('less nesting')
    if (this.take(/\[/y)) return this.list(']', () => this.literal(depth + 1))
    if (this.take(/\{/y)) return this.object(depth)
    const flag = this.take(/(true|false)\b/y)
    if (flag) return flag === 'true'
    const number = Number(this.take(NUMBER)?.replaceAll('_', ''))
    if (Number.isFinite(number)) return number
    return this.string() ?? this.fail('a number, a quoted string, a list or an object')
  }

  private object(depth: number): Literal {
    const names = new Set(['__proto__'])
    const entry = (): [string, Literal] => {
      const name = this.take(NAME) ?? this.string() ?? this.fail('the name of an option')
      if (names.has(name)) this.fail(`another option than ${name}`)
      names.add(name)
      return this.take(/:/y) ? [name, this.literal(depth + 1)] : this.fail('":"')
    }
    return Object.fromEntries(this.list('}', entry))
  }

  private string(): string | undefined {
    return this.take(STRING)?.slice(1, -1).replace(/\\(.)/g, '$1')
  }

  private list<T>(closer: string, item: () => T): T[] {
    const close = new RegExp(`\\${closer}`, 'y')
    const items: T[] = []
    while (!this.take(close)) {
      items.push(item())
      if (!this.take(/,/y)) return this.take(close) ? items : this.fail(`"," or "${closer}"`)
    }
    return items
  }

  private take(token: RegExp): string | undefined {
    while (/\s/.test(this.text.charAt(this.at))) this.at++
    token.lastIndex = this.at
    const found = token.exec(this.text)?.[0]
    this.at += found?.length ?? 0
    return found
  }

  private fail(expected: string): never {
    throw invalidOption(
      `Cannot read the strategy ${JSON.stringify(this.text)}: expected ${expected} at character ${this.at + 1}. ` +
        'Write it like tsid, typeid("user") or hilo({ blockSize: 500 }).',
    )
  }
}

/** Reads a call with literal arguments, and evaluates nothing. It checks syntax only; throws `INVALID_OPTION`. */
export function parseStrategy(text: string): StrategyCall {
  if (typeof text === 'string' && text.length <= MAX_LENGTH) return new AnnotationReader(text).call()
  throw invalidOption(`A strategy is spelt as text of at most ${MAX_LENGTH} characters.`)
}

/** TypeScript source for a parsed call, in which every argument stays data. */
export function strategyCode({ name, args }: StrategyCall): string {
  return `${name}(${args.map(literalCode).join(', ')})`
}

function literalCode(value: Literal): string {
  if (typeof value !== 'object') return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map(literalCode).join(', ')}]`
  const entries = Object.entries(value).map(
    ([name, item]) => `${/^[a-z]\w*$/i.test(name) ? name : JSON.stringify(name)}: ${literalCode(item)}`,
  )
  return entries.length ? `{ ${entries.join(', ')} }` : '{}'
}
