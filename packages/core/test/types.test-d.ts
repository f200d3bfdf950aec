import {
  appId,
  boundary,
  custom,
  derived,
  flake53,
  hilo,
  identity,
  publicId,
  type Strategy,
  snowflake,
  tsid,
  uuidv4,
  uuidv7,
  uuidv8,
} from '@keywright/core'
import { expectTypeOf } from 'vitest'

expectTypeOf(tsid().next()).toEqualTypeOf<bigint>()
expectTypeOf(tsid({ as: 'string' }).next()).toEqualTypeOf<string>()
expectTypeOf(snowflake({ layout: 'discord' }).range(new Date(), new Date()).start).toEqualTypeOf<bigint>()
expectTypeOf(flake53().next()).toEqualTypeOf<number>()
expectTypeOf(hilo({ as: 'number' }).parse('1')).toEqualTypeOf<number>()
expectTypeOf(identity().parse('1')).toEqualTypeOf<number>()
expectTypeOf(uuidv7().next()).toEqualTypeOf<string>()
const keyOf = <Key extends string | number | bigint>(strategy: Strategy<Key>) => strategy.next()
expectTypeOf(keyOf(tsid())).toEqualTypeOf<bigint>()
expectTypeOf(tsid({ as: 'bigint' }).next()).toEqualTypeOf<bigint>()
// @ts-expect-error The wanted type cannot stand in for the option.
export const strings: Strategy<string> = hilo()
// @ts-expect-error 64 bits do not fit a number.
tsid({ as: 'number' })
// @ts-expect-error A node is always given.
uuidv8({})
// @ts-expect-error A random key holds no time.
uuidv4().range
// @ts-expect-error The column must suit the key.
custom({ next: () => 1n, parse: (text) => BigInt(text), column: 'uuid' })

const tweets = derived('{userId}-{at:MMyyyy}-{page:000}')
expectTypeOf(tweets.inspect('')).toEqualTypeOf<{
  readonly userId: string
  readonly at: Date
  readonly page: number | bigint
}>()
tweets.between({ userId: 1n, page: 1 }, new Date(), new Date())
// @ts-expect-error A field is missing.
tweets.of({ userId: 'ada', page: 1 })
// @ts-expect-error A time is a Date.
tweets.of({ userId: 'ada', at: '2011', page: 1 })
// @ts-expect-error The other fields are needed.
tweets.between({}, new Date(), new Date())

const options = { prefix: 'user', secrets: [process.env.SECRET] }
const userId = publicId(tsid(), options)
const lineId = publicId({ app: appId(), id: hilo() }, options)
expectTypeOf(userId.decode('')).toEqualTypeOf<bigint>()
expectTypeOf(lineId.decode('')).toEqualTypeOf<{ app: number; id: bigint }>()
expectTypeOf(publicId([appId(), uuidv7()], options).decode('')).toEqualTypeOf<[number, string]>()
userId.encode('7')
// @ts-expect-error A number could have been rounded.
userId.encode(7)
// @ts-expect-error A part is missing.
lineId.encode({ app: 1 })

const post = boundary({ id: userId, author: { id: tsid() }, likedBy: [userId] })
declare const row: {
  id: bigint
  title: string
  author: { id: bigint; age: number } | null
  likedBy: bigint[]
}
const sent = post.encode(row)
expectTypeOf(sent).toEqualTypeOf<{
  id: string
  title: string
  author: { id: string; age: number } | null
  likedBy: string[]
}>()
expectTypeOf(post.decode(sent)).toEqualTypeOf<typeof row>()
expectTypeOf(post.decode({} as unknown)?.id).toEqualTypeOf<bigint | null | undefined>()
// @ts-expect-error The key is of another type.
post.encode({ id: 1 })
