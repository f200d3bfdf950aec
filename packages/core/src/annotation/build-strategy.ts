import { derived } from '../derived/derived.js'
import { derivedUuid } from '../derived/derived-uuid.js'
import { reverseTicks } from '../derived/reverse-ticks.js'
import { appId, hilo, identity, localId, partitioned, pooled } from '../integer/counters.js'
import { flake53 } from '../integer/flake53.js'
import { snowflake } from '../integer/snowflake.js'
import { tsid } from '../integer/tsid.js'
import { invalidOption } from '../options.js'
import { cuid2 } from '../random-text/cuid2.js'
import { nanoid } from '../random-text/nanoid.js'
import type { Strategy } from '../strategy.js'
import { typeid } from '../uuid/typeid.js'
import { ulid } from '../uuid/ulid.js'
import { uuidv4 } from '../uuid/uuidv4.js'
import { uuidv6 } from '../uuid/uuidv6.js'
import { uuidv7 } from '../uuid/uuidv7.js'
import { uuidv8 } from '../uuid/uuidv8.js'
import type { StrategyCall } from './parse-strategy.js'

type Factories = Readonly<Record<string, (...args: never[]) => Strategy>>

const TAKE_TEXT_FIRST: Factories = { typeid, derived, derivedUuid }
const TAKE_OPTIONS: Factories = {
  uuidv4,
  uuidv6,
  uuidv7,
  uuidv8,
  ulid,
  cuid2,
  nanoid,
  tsid,
  snowflake,
  flake53,
  hilo,
  partitioned,
  pooled,
  appId,
  localId,
  reverseTicks,
  identity,
}

/** The strategy that a call spells, with its options checked. `use("name")` is for the caller to resolve. */
export function buildStrategy({ name, args }: StrategyCall): Strategy {
  const factories = { ...TAKE_OPTIONS, ...TAKE_TEXT_FIRST }
  const factory = Object.hasOwn(factories, name) ? factories[name] : undefined
  if (!factory) {
    const names = Object.keys(factories)
    const near = names.find((known) => known.toLowerCase() === name.toLowerCase())
    const hint = near ? `Write ${near}.` : `Choose one of ${names.join(', ')}.`
    throw invalidOption(
      name === 'custom'
        ? 'custom() takes functions: pass it in through use("name").'
        : `"${name}" is no strategy. ${hint}`,
    )
  }
  if (args.length > (name in TAKE_TEXT_FIRST ? 2 : 1))
    throw invalidOption(`${name}() has too many arguments.`)
  return factory(...(args as never[]))
}
