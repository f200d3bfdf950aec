/**
 * Parameters are text and every selected column is cast to text, so that no driver can round a
 * 64-bit value or pick a type of its own.
 */
export type Parameter = string | null

/** SQL with its parameters kept apart: `chunks` surround `params`, as in a template literal. */
export class Statement {
  readonly chunks: readonly string[]
  readonly params: readonly Parameter[]

  constructor(chunks: readonly string[], params: readonly Parameter[] = []) {
    this.chunks = chunks
    this.params = params
  }

  /** The text with a dialect's placeholders, which count from 1. */
  text(dialect: { placeholder(position: number): string }): string {
    return this.chunks.reduce((text, chunk, index) => text + dialect.placeholder(index) + chunk)
  }
}

export type Interpolation = Statement | Parameter | bigint | number

/** Builds a statement. Strings become parameters, integers become literals, and statements nest. */
export function sql(strings: readonly string[], ...values: readonly Interpolation[]): Statement {
  return assemble(strings, values)
}

/** SQL text that the caller vouches for, such as a quoted name. */
export function raw(text: string): Statement {
  return new Statement([text])
}

export function join(values: readonly Interpolation[], separator = ', '): Statement {
  return assemble(['', ...values.slice(1).map(() => separator)], values)
}

/** By shape, as it may come from this package's other copy: one is an ES module, and one CommonJS. */
function isStatement(value: Interpolation): value is Statement {
  return typeof value === 'object' && value !== null && 'chunks' in value
}

function assemble(strings: readonly string[], values: readonly Interpolation[]): Statement {
  const chunks: string[] = []
  const params: Parameter[] = []
  let open = strings[0] ?? ''
  const bind = (param: Parameter, following: string): void => {
    chunks.push(open)
    params.push(param)
    open = following
  }
  values.forEach((value, index) => {
    if (isStatement(value)) {
      open += value.chunks[0]
      for (const [at, param] of value.params.entries()) bind(param, value.chunks[at + 1] as string)
    } else if (typeof value === 'bigint' || typeof value === 'number') {
      open += BigInt(value).toString()
    } else {
      bind(value, '')
    }
    open += strings[index + 1] ?? ''
  })
  chunks.push(open)
  return new Statement(chunks, params)
}
