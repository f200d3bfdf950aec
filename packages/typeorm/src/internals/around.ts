import { KeywrightError } from '@keywright/core'

export function unknownTypeOrm(what: string, cause?: unknown): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `This TypeORM differs from those that Keywright knows: ${what}. Install one copy of TypeORM 1 or 0.3, or upgrade Keywright.`,
    cause === undefined ? {} : { cause },
  )
}

/** The methods of TypeORM's classes that were wrapped. */
const wrapped: [prototype: object, name: string][] = []

/** Those of them that have gone since, together with their wrappers. */
export function lostMethods(): string[] {
  return wrapped
    .filter(([owner, name]) => !Object.hasOwn(owner, name) || typeof Reflect.get(owner, name) !== 'function')
    .map(([owner, name]) => `${owner.constructor.name}.${name}()`)
}

/** Wraps a method of an object or prototype. Throws `UNSUPPORTED` if TypeORM no longer has it. */
export function around<Self, Args extends unknown[], Result>(
  owner: object,
  name: string,
  wrapper: (self: Self, proceed: (...args: Args) => Result, ...args: Args) => Result,
): void {
  const original: unknown = Reflect.get(owner, name)
  if (typeof original !== 'function') throw unknownTypeOrm(`${owner.constructor.name} has no ${name}()`)
  function value(this: Self, ...args: Args): Result {
    return wrapper(this, (original as (...args: Args) => Result).bind(this), ...args)
  }
  Object.defineProperty(owner, name, { value, configurable: true, writable: true })
  if (Object.hasOwn(owner, 'constructor')) wrapped.push([owner, name])
}

/** True only the first time that any copy of this package asks about this object for this purpose. */
export function firstTime(owner: object, purpose: string): boolean {
  const mark = Symbol.for(`keywright.typeorm.${purpose}`)
  return !Object.hasOwn(owner, mark) && Reflect.defineProperty(owner, mark, { value: true })
}
