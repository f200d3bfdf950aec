import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { root } from './folders.ts'
import { FIRST_ONLY, FULL_ONLY, quickTitles, sampledTitles } from './quick-run.ts'

const DATABASES = ['postgres', 'mariadb', 'mysql', 'sqlite', 'pglite']
const ORMS = ['drizzle', 'typeorm', 'prisma']
const FILE = 'test/contract/any.test.ts'

const everywhere = (suite: string, test: string) => DATABASES.map((kind) => `${suite} on ${kind} > ${test}`)
const databaseOf = (title: string) => /on (\w+)/.exec(title)![1]

describe('the quick run', () => {
  it('keeps each test once for each ORM, and sets an ORM up for one database', () => {
    const titles = ORMS.flatMap((orm) => [...everywhere(orm, 'reads'), ...everywhere(orm, 'writes')])
    const kept = [...quickTitles(FILE, titles)]
    const families = kept.map((title) => title.replace(/ on \w+/, ''))
    expect(families).toEqual(ORMS.flatMap((orm) => [`${orm} > reads`, `${orm} > writes`]))
    expect(new Set(kept.map((title) => title.split(' > ')[0])).size).toBe(ORMS.length)
  })

  it('spreads the tests without an ORM over every database', () => {
    const titles = Array.from({ length: 40 }, (_, index) => everywhere('rekey', `case ${index}`)).flat()
    const kept = [...quickTitles(FILE, titles)]
    expect(kept).toHaveLength(40)
    expect(new Set(kept.map(databaseOf))).toEqual(new Set(DATABASES))
  })

  it('keeps a test that only one database has, and one that names none', () => {
    const single = ['rekey on mysql > keeps a collation', 'a parser > reads']
    expect([...quickTitles(FILE, [...everywhere('rekey', 'works'), ...single])].slice(1)).toEqual(single)
  })

  it('keeps the first of the slow tests, and none from a file of the full run', () => {
    const titles = ['retrying increments, a', 'a quick one', 'retrying increments, b']
    expect([...quickTitles('test/contract/versions.test.ts', titles)]).toEqual(titles.slice(0, 2))
    expect(quickTitles(FULL_ONLY[0]!, titles).size).toBe(0)
  })

  it('is part of a sample, which has each test on three databases', () => {
    const titles = ORMS.flatMap((orm) => everywhere(orm, 'reads'))
    const sample = [...sampledTitles(FILE, titles)]
    expect(sample).toHaveLength(3 * ORMS.length)
    expect(sample).toEqual(expect.arrayContaining([...quickTitles(FILE, titles)]))
    expect(new Set(sample.map(databaseOf))).toEqual(new Set(DATABASES))
  })

  it('lists only files that exist', () => {
    const files = [...FULL_ONLY, ...Object.keys(FIRST_ONLY)]
    expect(files.filter((file) => !existsSync(join(root, file)))).toEqual([])
  })
})
