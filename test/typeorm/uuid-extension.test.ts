import { uuidv7 } from 'keywright'
import { keyColumn } from 'keywright/typeorm'
import { DataSource, type DataSourceOptions, EntitySchema, type QueryRunner, Table } from 'typeorm'
import { describe, expect, it } from 'vitest'
import { kindsFor, testDatabase } from '../cli/run.ts'
import { connectionOptions } from '../harness/orms/typeorm.ts'

class WrittenInSql1700000000000 {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('create table photos (id uuid primary key default uuid_generate_v4())')
  }
}

class WrittenAsTable1700000000000 {
  async up(runner: QueryRunner): Promise<void> {
    const id = { name: 'id', type: 'uuid', isPrimary: true, isGenerated: true }
    await runner.createTable(new Table({ name: 'photos', columns: [{ ...id, generationStrategy: 'uuid' }] }))
  }
}

class WithoutDefault1700000000000 {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('create table photos (id uuid primary key)')
  }
}

describe.each(kindsFor('typeorm', 'postgres'))(
  'a new database on %s, once no UUID is left to TypeORM',
  (kind) => {
    it.each([
      ['gets uuid-ossp for a migration that calls it', WrittenInSql1700000000000, 1],
      ['gets uuid-ossp for a migration that has TypeORM call it', WrittenAsTable1700000000000, 1],
      ['gets no extension that the migrations do not need', WithoutDefault1700000000000, 0],
    ])('%s', async (_, migration, extensions) => {
      const source = new DataSource({
        ...connectionOptions(await testDatabase(kind), 1),
        entities: [new EntitySchema({ name: 'photos', columns: { id: keyColumn(uuidv7()) } })],
        migrations: [migration],
        installExtensions: true,
      } as DataSourceOptions)
      await source.initialize()
      try {
        expect(await source.runMigrations()).toHaveLength(1)
        const installed = await source.query("select 1 from pg_extension where extname = 'uuid-ossp'")
        expect(installed).toHaveLength(extensions)
      } finally {
        await source.destroy()
      }
    })
  },
)
