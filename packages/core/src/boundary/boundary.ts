import { DEFINITION } from '../definition.js'
import { KeywrightError } from '../errors.js'
import { invalidOption } from '../options.js'
import type { Strategy } from '../strategy.js'
import type { KeyCodec } from './codec.js'
import type { BoundaryShape, Decoded, Encoded, Inside } from './shape.js'

export interface Boundary<S extends BoundaryShape> {
  /** The declaration, to nest in another. */
  readonly shape: S
  /** A copy with each declared key as text. Other fields, `null` and `undefined` pass as they are. */
  encode<Value extends Inside<S>>(value: Value): Encoded<S, Value>
  /** A copy with each declared text as its key. Throws `INVALID_KEY`, naming the field. */
  decode<Value>(value: Value): Decoded<S, Value>
}

type CodecDirection = 'encode' | 'decode'
type Mapper = (value: unknown) => unknown

const MAX_DEPTH = 32

function refuse(path: string, message: string, cause?: KeywrightError): never {
  throw new KeywrightError(cause?.code ?? 'INVALID_KEY', path ? `${path}: ${message}` : message, { cause })
}

function keyMapper(convert: (value: never) => unknown, path: string): Mapper {
  return (value) => {
    try {
      return convert(value as never)
    } catch (error) {
      if (error instanceof KeywrightError) refuse(path, error.message, error)
      throw error
    }
  }
}

function objectMapper(fields: readonly [string, Mapper][], direction: CodecDirection, path: string): Mapper {
  return (value) => {
    // A copy has no prototype's toJSON, and would show what that method was written to hide.
    const { toJSON } = value as { toJSON?: unknown }
    const source = direction === 'encode' && typeof toJSON === 'function' ? toJSON.call(value) : value
    if (typeof source !== 'object' || source === null || Array.isArray(source))
      refuse(path, 'Expected an object.')
    const copy = { ...source }
    for (const [name, map] of fields) {
      if (source[name] !== undefined) copy[name] = map(source[name])
    }
    return copy
  }
}

function presentMapper(shape: unknown, direction: CodecDirection, path: string, depth: number): Mapper {
  const isObject = typeof shape === 'object' && shape !== null && depth <= MAX_DEPTH
  if (isObject && DEFINITION in shape) {
    return keyMapper((shape as unknown as Strategy)[direction === 'encode' ? 'format' : 'parse'], path)
  }
  const codec = shape as KeyCodec<unknown, never>
  if (isObject && typeof codec[direction] === 'function')
    return keyMapper((value) => codec[direction](value), path)
  if (Array.isArray(shape) && shape.length === 1 && isObject) {
    const item = mapper(shape[0], direction, `${path}[]`, depth + 1)
    return (value) => (Array.isArray(value) ? value.map(item) : refuse(path, 'Expected a list.'))
  }
  if (!isObject || Array.isArray(shape) || Object.hasOwn(shape, '__proto__')) {
    throw invalidOption(
      `boundary(): ${path || 'the shape'} must be a strategy, a public id, an object or a list of one shape, at most ${MAX_DEPTH} levels deep.`,
    )
  }
  const fields = Object.entries(shape).map(([name, field]): [string, Mapper] => [
    name,
    mapper(field, direction, path ? `${path}.${name}` : name, depth + 1),
  ])
  return objectMapper(fields, direction, path)
}

function mapper(shape: unknown, direction: CodecDirection, path: string, depth: number): Mapper {
  const map = presentMapper(shape, direction, path, depth)
  return (value) => (value === null || value === undefined ? value : map(value))
}

/** Declares once which fields of a request or response hold which keys. It never changes its input. */
export function boundary<const S extends BoundaryShape>(shape: S): Boundary<S> {
  return {
    shape,
    encode: mapper(shape, 'encode', '', 0),
    decode: mapper(shape, 'decode', '', 0),
  } as Boundary<S>
}
