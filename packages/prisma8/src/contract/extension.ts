/**
 * Teaches Prisma's two contract languages Keywright's functions and its one type. A call is checked here, when the
 * contract is emitted or built, and only recorded: the client makes the keys.
 */
import { KeywrightError } from '@keywright/core'
import {
  buildStrategy,
  type Literal,
  parseStrategy,
  type StrategyCall,
  strategyCode,
} from '@keywright/core/internal'
import {
  createGeneratorHelpers,
  type GeneratorFunctionBinding,
  type GeneratorHelpersOf,
} from '@prisma/orm-framework/components/components'
import { bool, list, num, oneOf, optional, record, str } from '@prisma/orm-framework/psl-parser'
import { isRequired } from './calls.js'
import { FIELD_TYPES, type FieldType, misfitOf, VERSION_CODECS } from './field-types.js'
import { type ContractFunction, FUNCTIONS, type OptionsFunction, type TextFunction } from './functions.js'
import { type CodecTypes, INT8_STRING, int8String } from './int8-string.js'
import { packageNameIn } from './package-name.js'

/** Prisma types the builder's `gen` helpers by these marks. */
type OptionsParameter = { readonly type: { readonly optional: true; readonly _out?: object } }
type TextParameter = { readonly type: { readonly _out?: string } }

type DeclaredFunction<Name, Parameters> = Name extends string
  ? {
      readonly name: Name
      readonly signature: { readonly positional: Parameters }
      readonly bindings: readonly GeneratorFunctionBinding[]
    }
  : never

export interface KeywrightExtension {
  readonly kind: 'extension'
  readonly id: 'keywright'
  readonly familyId: 'sql'
  readonly targetId: 'postgres'
  readonly version: string
  readonly generatorFunctions: readonly (
    | DeclaredFunction<OptionsFunction, [OptionsParameter]>
    | DeclaredFunction<TextFunction, [TextParameter, OptionsParameter]>
  )[]
  readonly authoring: {
    readonly type: {
      readonly keywright: {
        readonly BigIntString: {
          readonly kind: 'typeConstructor'
          readonly output: { readonly codecId: keyof CodecTypes }
        }
      }
    }
  }
  readonly __codecTypes?: CodecTypes
  create(): { readonly familyId: 'sql'; readonly targetId: 'postgres' }
}

/** What the contract's half and the client's half of the extension share. Prisma pairs them by `id`. */
export const IDENTITY = {
  kind: 'extension',
  id: 'keywright',
  familyId: 'sql',
  targetId: 'postgres',
  version: '1.0.0',
  types: { codecTypes: { codecDescriptors: [int8String] } },
  create: () => ({ familyId: 'sql', targetId: 'postgres' }) as const,
} as const

/** A snowflake's layout nests deepest: options, layout, fields, field. */
const OPTION_DEPTH = 3

function literalType(depth: number): Parameters<typeof record>[0] {
  if (depth === 0) return oneOf(str(), num(), bool())
  const inner = literalType(depth - 1)
  return oneOf(str(), num(), bool(), list(inner), record(inner))
}

function signatureOf({ calls, takesText }: ContractFunction): object {
  const options = {
    key: 'options',
    type: optional(record(literalType(OPTION_DEPTH))),
    documentation: 'Options.',
  }
  const text = { key: 'text', type: str(), documentation: 'The prefix, template or name.' }
  return { documentation: `Keywright's ${calls}().`, positional: takesText ? [text, options] : [options] }
}

/** Throws `INVALID_OPTION` for a call that is wrong, and returns the problem of one that does not suit its field. */
function problemOf(call: StrategyCall, type: FieldType, length: number | undefined): string | undefined {
  if (call.name === 'version') return void isRequired(call)
  if (call.name !== 'use') return misfitOf(buildStrategy(call), type, length)
  return call.args.length > 1
    ? 'use() takes only a name. The type of the field says how its keys are held.'
    : undefined
}

/** The builder passes any value on, and the text of the call would drop one such as a function. */
function isLiteral(value: unknown): value is Literal {
  if (typeof value !== 'object') return ['string', 'number', 'boolean'].includes(typeof value)
  return value !== null && !(value instanceof Date) && Object.values(value).every(isLiteral)
}

function bindingOf({ calls, generatorId, takesText }: ContractFunction): GeneratorFunctionBinding {
  const keys = takesText ? ['text', 'options'] : ['options']
  return {
    codecIds: calls === 'version' ? VERSION_CODECS : [...FIELD_TYPES.keys()],
    generatorIds: [generatorId],
    resolve({ args, field }) {
      const given = keys.map((key) => args[key]).filter((value) => value !== undefined)
      if (!given.every(isLiteral)) {
        const message = `a contract holds only plain options of ${calls}(). Write use("name"), and give the client that strategy.`
        return { ok: false, message }
      }
      const call = { name: calls, args: given }
      try {
        const problem = problemOf(call, FIELD_TYPES.get(field.codecId) as FieldType, field.length)
        if (problem) return { ok: false, message: problem }
      } catch (error) {
        if (error instanceof KeywrightError) return { ok: false, message: error.message }
        throw error
      }
      return {
        ok: true,
        generator: { kind: 'generator', id: generatorId, params: { call: strategyCode(call) } },
      }
    },
    printArguments({ params }) {
      const text = String(params?.call)
      const { args } = parseStrategy(text)
      return {
        args: Object.fromEntries(args.map((value, at) => [keys[at], value])),
        text: text.slice(calls.length + 1, -1),
      }
    },
  }
}

const extension = {
  ...IDENTITY,
  types: {
    codecTypes: {
      ...IDENTITY.types.codecTypes,
      /** Prisma writes this into `contract.d.ts`. */
      get import() {
        return { package: packageNameIn(process.cwd()), named: 'CodecTypes', alias: 'KeywrightCodecTypes' }
      },
    },
  },
  /** Only a client asks for these, and Prisma's own message tells a plain one to list the extension. */
  codecs(): never {
    throw new KeywrightError(
      'INVALID_OPTION',
      'keywrightExtension is for the configuration. Make the client with withKeywright(postgres)({ contract, url }).',
    )
  },
  generatorFunctions: FUNCTIONS.map((each) => ({
    name: each.name,
    signature: signatureOf(each),
    bindings: [bindingOf(each)],
  })),
  controlMutationDefaults: {
    defaultFunctionRegistry: new Map(),
    generatorDescriptors: FUNCTIONS.map(({ generatorId }) => ({ id: generatorId })),
  },
  authoring: {
    type: {
      keywright: {
        BigIntString: {
          kind: 'typeConstructor',
          documentation: 'A 64-bit integer that the application holds as a string of digits.',
          output: { codecId: INT8_STRING },
        },
      },
    },
  },
}

/** List this under `extensions` in `prisma.config.ts`, and in `defineContract` if the contract is TypeScript. */
export const keywrightExtension = extension as unknown as KeywrightExtension

/** Keywright's part of the builder's `gen`, for models that are declared outside the callback of `defineContract`. */
export const keywrightGen: GeneratorHelpersOf<KeywrightExtension> = createGeneratorHelpers([
  keywrightExtension,
])

/** `type.keywright.BigIntString()` for those models. */
export const bigIntStringColumn: { readonly codecId: keyof CodecTypes } = { codecId: INT8_STRING }
