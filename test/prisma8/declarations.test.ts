import { defineContract, postgres15, postgresDriver } from '@prisma/orm-postgres/contract-builder'
import postgres from '@prisma/orm-postgres/runtime'
import { flake53 } from 'keywright'
import { keywrightExtension, withKeywright } from 'keywright/prisma8'
import { describe, expect, it } from 'vitest'

type Declare = (helpers: { column: any; type: any; gen: any }) => unknown

/** Builds a contract whose one model has this field, and a client of it. */
function clientWith(declare: Declare): unknown {
  const scaffold = {
    requiredCapabilities: [...postgres15, ...postgresDriver],
    extensions: { keywright: keywrightExtension },
  }
  const contract = defineContract(scaffold, ({ field, model, type, gen }: any) => {
    const first = field.column(type.Int()).default(1).onUpdate(gen.version())
    const fields = {
      id: field.column(type.Int()).id(),
      first,
      it: declare({ column: field.column, type, gen }),
    }
    return { models: { Thing: model('Thing', { fields }) } }
  })
  return withKeywright(postgres, { strategies: { small: flake53() } })({ contract })
}

const refused: [string, Declare, string][] = [
  [
    'a number in a BigInt',
    ({ column, type, gen }) => column(type.BigInt()).onCreate(gen.flake53()),
    'Make the field BigInt(as: number)',
  ],
  [
    'a string in a BigInt',
    ({ column, type, gen }) => column(type.BigInt()).onCreate(gen.tsid({ as: 'string' })),
    'keywright.BigIntString',
  ],
  [
    'a wide counter in an Int',
    ({ column, type, gen }) => column(type.Int()).onCreate(gen.hilo()),
    'give the strategy { as: "number" }',
  ],
  [
    '53 bits in an Int',
    ({ column, type, gen }) => column(type.Int()).onCreate(gen.flake53()),
    'BigInt(as: number)',
  ],
  [
    'text in a Uuid',
    ({ column, type, gen }) => column(type.Uuid()).onCreate(gen.kwUlid()),
    'Make the field String',
  ],
  [
    'a column that is too short',
    ({ column, type, gen }) => column(type.sql.Varchar(30)).onCreate(gen.uuidv7()),
    'take 36 characters',
  ],
  [
    'a misspelt option',
    ({ column, type, gen }) => column(type.BigInt()).onCreate(gen.hilo({ block: 5 })),
    '"block" is not one of its options',
  ],
  [
    'a function as an option',
    ({ column, type, gen }) => column(type.BigInt()).onCreate(gen.tsid({ clock: Date.now })),
    'Write use("name")',
  ],
  [
    'a named strategy of another type',
    ({ column, type, gen }) => column(type.BigInt()).onCreate(gen.use('small')),
    'Thing.it: these flake53() keys are numbers',
  ],
  [
    'a key in onUpdate',
    ({ column, type, gen }) => column(type.Uuid()).onUpdate(gen.uuidv7()),
    'Move it to @onCreate',
  ],
  [
    'a version in onCreate',
    ({ column, type, gen }) => column(type.Int()).onCreate(gen.version()),
    '@default(1) @onUpdate(version())',
  ],
  [
    'a version without a default',
    ({ column, type, gen }) => column(type.Int()).onUpdate(gen.version()),
    '@default(1) @onUpdate(version())',
  ],
  [
    'a second version',
    ({ column, type, gen }) => column(type.Int()).default(1).onUpdate(gen.version()),
    'a model has one version',
  ],
]

describe("a field in Prisma 8's TypeScript builder", () => {
  it.each(refused)('is refused for %s', (_, declare, message) => {
    expect(() => clientWith(declare)).toThrow(message)
  })

  it("is taken in Keywright's own type", () => {
    const declare: Declare = ({ column, type, gen }) =>
      column(type.keywright.BigIntString()).onCreate(gen.tsid({ as: 'string' }))
    expect(clientWith(declare)).toHaveProperty('orm')
  })
})
