// What the application does on every server. Each write tells the ledger only once the server has acknowledged it.
import { BOSSES, type Row } from './families.ts'
import { equal, insertOf } from './statements.ts'
import type { Picked, Writer } from './writer.ts'

export interface Write {
  run(writer: Writer, picked: Picked): Promise<void>
  /** Whether InnoDB locks the gaps beside its rows, as for a cascade. */
  readonly locksRange?: boolean
}

/** The row of a new parent, which reports to a boss. */
export async function newParent(writer: Writer, tag: string): Promise<Row & { boss_tag: string }> {
  const number = 1 + writer.random(BOSSES)
  const boss = `p${number}`
  const bossKey = (await writer.keyOf(boss)).at(-1)
  return { ...writer.shape.supplies(), tag, tenant: number % 2, [writer.shape.boss]: bossKey, boss_tag: boss }
}

/** A parent and its child in one transaction. */
export async function foundFamily(writer: Writer): Promise<void> {
  const { shape, ledger } = writer
  const tag = writer.freshTag()
  const parent = await newParent(writer, tag)
  await writer.transaction(async () => {
    const generated = await ledger.flavour.generatedKey(
      writer.run,
      ...insertOf('parents', parent),
      shape.key.at(-1)!,
    )
    const key = shape.key.map((name) => parent[name] ?? generated)
    await writer.run(
      ...insertOf('children', { ...writer.belonging('children', { tag, key }), tag: `${tag}.1` }),
    )
  })
  writer.keep(tag, { ...ledger.bare(parent.boss_tag), children: { [`${tag}.1`]: 0 } })
  ledger.insertedChildren++
}

/** No constraint looks after `remarks`, so the application does, in the transaction that changes their parent. */
async function withRemarks(
  writer: Writer,
  { family, key }: Picked,
  ofParent: string,
  ofRemarks: string,
): Promise<void> {
  const changeParent = () => writer.change(`${ofParent} where ${equal(writer.shape.key)}`, key)
  const { remarks } = family.counts
  if (!remarks) return changeParent()
  await writer.transaction(async () => {
    await changeParent()
    await writer.change(`${ofRemarks} where parent_id = ?`, key.slice(-1), remarks)
  })
}

async function deleteParent(writer: Writer, picked: Picked): Promise<void> {
  await withRemarks(writer, picked, 'delete from parents', 'delete from remarks')
  writer.ledger.families.set(picked.tag, null)
  writer.ledger.orphanedNotes += picked.family.counts.notes ?? 0
}

async function changeKey(writer: Writer, picked: Picked): Promise<void> {
  const next = writer.unusedKey()
  if (!next) return updateParent(writer, picked)
  const own = writer.shape.key.at(-1)
  await withRemarks(
    writer,
    picked,
    `update parents set ${own} = ${next}`,
    `update remarks set parent_id = ${next}`,
  )
}

async function updateParent(writer: Writer, { family, key }: Picked): Promise<void> {
  await writer.change(`update parents set n = n + 1 where ${equal(writer.shape.key)}`, key)
  family.n++
}

async function addCounted(writer: Writer, picked: Picked): Promise<void> {
  const { countedTables } = writer.ledger.flavour
  const table = countedTables[writer.random(countedTables.length)]!
  const line = picked.family.counts[table]! + 1
  await writer.run(...insertOf(table, { ...writer.belonging(table, picked), line }))
  picked.family.counts[table] = line
}

/** One to three children in one statement. */
async function addChildren(writer: Writer, picked: Picked): Promise<void> {
  const tags = Array.from({ length: 1 + writer.random(3) }, () => writer.freshTag())
  await writer.run(
    ...insertOf('children', ...tags.map((tag) => ({ ...writer.belonging('children', picked), tag }))),
  )
  for (const tag of tags) picked.family.children[tag] = 0
  writer.ledger.insertedChildren += tags.length
}

export interface Child extends Picked {
  readonly child: string
  readonly id: unknown
}

/** A write to a family's first child. Where there is none, it adds some. */
export function ofChild(work: (writer: Writer, child: Child) => Promise<void>): Write['run'] {
  return async (writer, picked) => {
    const [child] = Object.keys(picked.family.children)
    if (child === undefined) return addChildren(writer, picked)
    await work(writer, { ...picked, child, id: await writer.childId(picked, child) })
  }
}

async function updateChild(writer: Writer, { family, child, id }: Child): Promise<void> {
  const move = writer.load.movesChildren ? ', day = default' : ''
  await writer.change(`update children set n = n + 1${move} where id = ?`, [id])
  family.children[child]!++
}

async function deleteChild(writer: Writer, { family, child, id }: Child): Promise<void> {
  await writer.change('delete from children where id = ?', [id])
  delete family.children[child]
  if (family.favourite === child) family.favourite = null
}

async function moveChild(writer: Writer, from: Child): Promise<void> {
  const { family, child, id } = from
  const to = await writer.pick()
  // A favourite stays, so that deleting a family changes no other.
  if (!to || family.favourite === child) return deleteChild(writer, from)
  const columns = writer.belonging('children', to)
  await writer.change(`update children set ${equal(Object.keys(columns), ', ')} where id = ?`, [
    ...Object.values(columns),
    id,
  ])
  const n = family.children[child]!
  delete family.children[child]
  to.family.children[child] = n
}

export const COMMON_WRITES: readonly Write[] = [
  { run: foundFamily },
  { run: foundFamily },
  { run: deleteParent, locksRange: true },
  { run: changeKey, locksRange: true },
  { run: updateParent },
  { run: addCounted },
  { run: addChildren },
  { run: ofChild(updateChild) },
  { run: ofChild(moveChild) },
  { run: ofChild(deleteChild) },
]
