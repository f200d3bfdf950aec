// The writes that only MySQL and MariaDB get: their own kinds of statement, and those that need their larger family.
import { setTimeout as sleep } from 'node:timers/promises'
import { BOSSES } from './families.ts'
import { linkOf } from './ledger.ts'
import { equal, insertOf } from './statements.ts'
import type { Picked, Writer } from './writer.ts'
import { type Child, newParent, ofChild, type Write } from './writes.ts'

const COUNT_UP = 'on duplicate key update n = n + 1'

/** One statement that updates a parent through its unique tag, and inserts another. */
async function upsertParents(writer: Writer, { tag, family }: Picked): Promise<void> {
  const fresh = writer.freshTag()
  const [known, unknown] = [await newParent(writer, tag), await newParent(writer, fresh)]
  const [sql, params] = insertOf('parents', known, unknown)
  await writer.run(`${sql} ${COUNT_UP}`, params)
  family.n++
  writer.keep(fresh, writer.ledger.bare(unknown.boss_tag))
}

/** An insert of a child that exists. */
const insertAgain = (writer: Writer, child: Child) =>
  insertOf('children', { id: child.id, ...writer.belonging('children', child), tag: child.child })

async function upsertChild(writer: Writer, child: Child): Promise<void> {
  const [sql, params] = insertAgain(writer, child)
  await writer.run(`${sql} ${COUNT_UP}`, params)
  child.family.children[child.child]!++
}

async function insertIgnored(writer: Writer, child: Child): Promise<void> {
  const [sql, params] = insertAgain(writer, child)
  await writer.change(sql.replace('insert', 'insert ignore'), params, 0)
}

/** It deletes the row first. MariaDB then takes it for no favourite any more, and MySQL 9.6 still does. */
async function replaceChild(writer: Writer, picked: Child): Promise<void> {
  const { tag, family, child } = picked
  const [sql, params] = insertAgain(writer, picked)
  await writer.run('begin')
  await writer.run(sql.replace('insert', 'replace'), params)
  const [favourite] = await writer.one('select favourite_id from parents where tag = ?', [tag])
  await writer.run('commit')
  family.children[child] = 0
  if (family.favourite === child && favourite === null) family.favourite = null
  writer.ledger.insertedChildren++
}

async function favour(writer: Writer, { family, key, child, id }: Child): Promise<void> {
  await writer.change(`update parents set favourite_id = ? where ${equal(writer.shape.key)}`, [id, ...key])
  family.favourite = child
}

/** All of a family's children in one statement, and then their parent, in one transaction. */
async function updateFamily(writer: Writer, { family, key }: Picked): Promise<void> {
  const children = Object.keys(family.children)
  await writer.transaction(async () => {
    await writer.change(
      `update children set n = n + 1 where ${equal(writer.shape.reference)}`,
      key,
      children.length,
    )
    await writer.change(`update parents set n = n + 1 where ${equal(writer.shape.key)}`, key)
  })
  for (const child of children) family.children[child]!++
  family.n++
}

async function deleteAndRollBack(writer: Writer, { key }: Picked): Promise<void> {
  await writer.run('begin')
  await writer.change(`delete from parents where ${equal(writer.shape.key)}`, key)
  await writer.run('rollback')
}

const BOSS_TAGS = Array.from({ length: BOSSES }, (_, at) => `'p${at + 1}'`)

/** Reads the bosses' children, which nobody changes, from a snapshot that is older than its first lock on a table. */
async function readSnapshot(writer: Writer): Promise<void> {
  await writer.run('start transaction with consistent snapshot')
  await sleep(5)
  const [seen] = await writer.one(
    `select count(*) from parents p join children t on ${linkOf('children', writer.shape)} and t.family = p.tag where p.tag in (${BOSS_TAGS})`,
    [],
  )
  await writer.run('commit')
  // The old application may fail at the cut-over, but even it must not get a wrong answer.
  if (seen !== 3 * BOSSES) writer.load.errors.push(`A snapshot saw ${seen} of the bosses' children.`)
}

export const REPLACE: Write = { run: ofChild(replaceChild), locksRange: true }

export const MYSQL_WRITES: readonly Write[] = [
  { run: upsertParents, locksRange: true },
  { run: ofChild(upsertChild) },
  { run: ofChild(insertIgnored) },
  REPLACE,
  { run: ofChild(favour) },
  { run: updateFamily, locksRange: true },
  { run: deleteAndRollBack, locksRange: true },
  { run: readSnapshot },
]
