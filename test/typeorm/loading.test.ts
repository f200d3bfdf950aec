import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { tsid, uuidv7 } from 'keywright'
import { keyColumn, versionColumn } from 'keywright/typeorm'
import { DataSource, type DataSourceOptions, EntitySchema } from 'typeorm'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { cacheFolder, createDatabase, type Database, root } from '../harness/index.ts'
import { connectionOptions } from '../harness/orms/typeorm.ts'
import { setups } from './library.ts'

const FORMATS = {
  mjs: {
    load: (names: string, from: string) => `import { ${names} } from '${from}'`,
    give: (name: string) => `export { ${name} }`,
  },
  cjs: {
    load: (names: string, from: string) => `const { ${names} } = require('${from}')`,
    give: (name: string) => `module.exports = { ${name} }`,
  },
}

/** Entity files as a compiler leaves them: one with decorators, and one with a schema. */
function entityFiles({ load, give }: (typeof FORMATS)['mjs']) {
  return {
    'shop.entity': `
      ${load('Entity, ManyToOne', 'typeorm')}
      ${load('tsid', 'keywright')}
      ${load('Key, Version', 'keywright/typeorm')}
      class Shop {}
      Key(tsid())(Shop.prototype, 'id')
      Version()(Shop.prototype, 'version')
      ManyToOne(() => Shop)(Shop.prototype, 'parent')
      Entity('shops')(Shop)
      ${give('Shop')}`,
    'visit.entity': `
      ${load('EntitySchema', 'typeorm')}
      ${load('uuidv7', 'keywright')}
      ${load('keyColumn', 'keywright/typeorm')}
      const Visit = new EntitySchema({ name: 'visits', columns: { id: keyColumn(uuidv7()) } })
      ${give('Visit')}`,
  }
}

/** The same tables, from a list. */
const listed = () => [
  new EntitySchema<Record<string, unknown>>({
    name: 'shops',
    columns: { id: keyColumn(tsid()), version: versionColumn() },
    relations: { parent: { type: 'many-to-one', target: 'shops' } },
  }),
  new EntitySchema({ name: 'visits', columns: { id: keyColumn(uuidv7()) } }),
]

// Another process cannot reach PGlite, and the types of MySQL are those of MariaDB.
const reachable = setups.filter(({ kind }) => kind !== 'pglite' && kind !== 'mysql')

describe.each(reachable)('entities that a glob names, with $name', ({ kind, driver }) => {
  let database: Database
  let folder: string

  beforeAll(async () => {
    database = await createDatabase(kind)
    folder = mkdtempSync(join(cacheFolder('typeorm-glob'), 'app-'))
    const options = { ...connectionOptions(database, 2, driver), entities: listed(), synchronize: true }
    await (await new DataSource(options as DataSourceOptions).initialize()).destroy()
  })
  afterAll(async () => {
    rmSync(folder, { recursive: true })
    await database.drop()
  })

  it.each(Object.entries(FORMATS))(
    'leave nothing for migration:generate, in .%s files',
    async (ending, format) => {
      const app = join(folder, ending)
      const options = { ...connectionOptions(database, 2, driver), entities: [`**/*.entity.${ending}`] }
      const files = {
        ...entityFiles(format),
        'data-source': `
        ${format.load('DataSource', 'typeorm')}
        const source = new DataSource(${JSON.stringify(options)})
        ${format.give('source')}`,
      }
      mkdirSync(app)
      for (const [name, text] of Object.entries(files)) writeFileSync(join(app, `${name}.${ending}`), text)
      const command = ['migration:generate', 'Drift', '--check', '-d', `data-source.${ending}`]
      const cli = join(root, 'node_modules/typeorm/cli.js')
      const { stdout } = await promisify(execFile)(process.execPath, [cli, ...command], { cwd: app })
      expect(stdout).toContain('No changes in database schema were found')
    },
  )
})
