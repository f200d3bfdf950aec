import { describe, expect, it } from 'vitest'
import { CHANGES, changedLines, edit, itKeepsTheRest, renamed, type SchemaFile } from './editing.ts'

const source = `import { Column, Entity, Index, JoinColumn, ManyToOne, PrimaryGeneratedColumn } from 'typeorm'

@Entity('users')
export class User {
  @PrimaryGeneratedColumn() id!: number
  @Column('int', { name: 'tenant_id' }) tenantId!: number
  @Column('text') name!: string
}

@Entity('posts')
export class Post {
  @PrimaryGeneratedColumn() id!: number
  @Column('int', { name: 'user_id' }) userId!: number

  @ManyToOne(() => User, { onDelete: 'CASCADE' })
  @JoinColumn({ name: 'user_id' })
  user!: User
}

@Entity('revisions')
@Index('by_code', ['code'])
export class Revision {
  @PrimaryGeneratedColumn() id!: number
  @Column('text') code!: string
}
`
const classes: SchemaFile = { orm: 'typeorm', file: 'entities.ts', source }
const on = (dialect: 'mysql' | 'sqlite'): SchemaFile => ({ ...classes, dialect })

const objects: SchemaFile = {
  orm: 'typeorm',
  file: 'entities.js',
  source: `const { EntitySchema } = require('typeorm')

exports.User = new EntitySchema({
  name: 'User',
  tableName: 'users',
  columns: {
    id: { type: 'int', primary: true, generated: true },
    tenantId: { type: 'int', name: 'tenant_id' },
    name: { type: 'text' },
  },
})

exports.Post = new EntitySchema({
  name: 'Post',
  tableName: 'posts',
  columns: {
    id: { type: 'int', primary: true, generated: true },
    userId: { type: 'int', name: 'user_id' },
  },
  relations: {
    user: { type: 'many-to-one', target: 'User', joinColumn: { name: 'user_id' } },
  },
})

exports.Revision = new EntitySchema({
  name: 'Revision',
  tableName: 'revisions',
  columns: {
    id: { type: 'int', primary: true, generated: true },
    code: { type: 'text' },
  },
  indices: [{ name: 'by_code', columns: ['code'] }],
})
`,
}

describe('the editor of TypeORM classes', () => {
  it('adds a version', async () => {
    expect(await changedLines(classes, CHANGES.version)).toMatchInlineSnapshot(`
      "
      +import { Version } from 'keywright/typeorm'
      +  @Version() version!: number
      "
    `)
  })

  it('widens a key and its references', async () => {
    expect(await changedLines(classes, CHANGES.widen)).toMatchInlineSnapshot(`
      "
      -  @PrimaryGeneratedColumn() id!: number
      +  @PrimaryGeneratedColumn('increment', { type: 'bigint' }) id!: string
      -  @Column('int', { name: 'user_id' }) userId!: number
      +  @Column({ name: 'user_id', type: 'bigint' }) userId!: string
      "
    `)
  })

  it('hands a key over to a strategy', async () => {
    expect(await changedLines(classes, CHANGES.adopt)).toMatchInlineSnapshot(`
      "
      +import { tsid } from 'keywright'
      +import { Key, KeyRef } from 'keywright/typeorm'
      -  @PrimaryGeneratedColumn() id!: number
      +  @Key(tsid()) id!: string
      -  @Column('int', { name: 'user_id' }) userId!: number
      +  @KeyRef(tsid(), { name: 'user_id' }) userId!: string
      "
    `)
  })

  it('gives a key and its references another type', async () => {
    expect(await changedLines(classes, CHANGES.rekey)).toMatchInlineSnapshot(`
      "
      +import { uuidv7 } from 'keywright'
      +import { Key, KeyRef } from 'keywright/typeorm'
      -  @PrimaryGeneratedColumn() id!: number
      +  @Key(uuidv7()) id!: string
      -  @Column('int', { name: 'user_id' }) userId!: number
      +  @KeyRef(uuidv7(), { name: 'user_id' }) userId!: string
      "
    `)
  })

  it('adds a second key with its unique index', async () => {
    expect(await changedLines(classes, CHANGES.addKey)).toMatchInlineSnapshot(`
      "
      +import { uuidv4 } from 'keywright'
      +import { Key } from 'keywright/typeorm'
      +@Index(['publicId'], { unique: true })
      +  @Key(uuidv4(), { name: 'public_id', primary: false, unique: false }) publicId!: string
      "
    `)
  })

  it('makes a composite key, and widens the relation to it', async () => {
    expect(await changedLines(classes, CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -  @Column('int', { name: 'tenant_id' }) tenantId!: number
      +  @Column('int', { name: 'tenant_id', primary: true }) tenantId!: number
      +  @Column({ name: 'tenant_id', type: 'integer' }) tenantId!: number
      -  @JoinColumn({ name: 'user_id' })
      +  @JoinColumn([
      +    { name: 'tenant_id', referencedColumnName: 'tenantId', foreignKeyConstraintName: 'posts_user_id_fkey' },
      +    { name: 'user_id', referencedColumnName: 'id', foreignKeyConstraintName: 'posts_user_id_fkey' },
      +  ])
      "
    `)
  })

  it('replaces an external key and its index', async () => {
    expect(await changedLines(classes, CHANGES.keyMap)).toMatchInlineSnapshot(`
      "
      -import { Column, Entity, Index, JoinColumn, ManyToOne, PrimaryGeneratedColumn } from 'typeorm'
      +import { Column, Entity, Index, JoinColumn, ManyToOne, PrimaryGeneratedColumn, PrimaryColumn } from 'typeorm'
      +import { uuidv7 } from 'keywright'
      +import { Key } from 'keywright/typeorm'
      -@Index('by_code', ['code'])
      +@Index(['id'], { unique: true })
      -  @PrimaryGeneratedColumn() id!: number
      -  @Column('text') code!: string
      +  @Column({ type: 'integer', generated: 'increment' }) id!: number
      +  @Key(uuidv7()) uid!: string
      +  @PrimaryColumn({ type: 'integer' }) version!: number
      "
    `)
  })

  it('maps a property to a renamed column', async () => {
    expect(await renamed(classes, 'posts', 'user_id')).toBe(source.replaceAll('user_id', 'user_id_new'))
    expect(await renamed(classes, 'users', 'id')).toBe(
      source.replace('Column()', "Column({ name: 'id_new' })"),
    )
  })

  itKeepsTheRest(classes)

  it('uses the types of MySQL', async () => {
    expect(await changedLines(on('mysql'), CHANGES.widen)).toMatchInlineSnapshot(`
      "
      -  @PrimaryGeneratedColumn() id!: number
      +  @PrimaryGeneratedColumn('increment', { type: 'bigint' }) id!: string
      -  @Column('int', { name: 'user_id' }) userId!: number
      +  @Column({ name: 'user_id', type: 'bigint' }) userId!: string
      "
    `)
    expect(await changedLines(on('mysql'), CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -import { Column, Entity, Index, JoinColumn, ManyToOne, PrimaryGeneratedColumn } from 'typeorm'
      +import { Column, Entity, Index, JoinColumn, ManyToOne, PrimaryGeneratedColumn, PrimaryColumn } from 'typeorm'
      -  @PrimaryGeneratedColumn() id!: number
      -  @Column('int', { name: 'tenant_id' }) tenantId!: number
      +  @PrimaryColumn({ type: 'int' }) id!: number
      +  @Column('int', { name: 'tenant_id', primary: true }) tenantId!: number
      +  @Column({ name: 'tenant_id', type: 'int' }) tenantId!: number
      -  @JoinColumn({ name: 'user_id' })
      +  @JoinColumn([
      +    { name: 'tenant_id', referencedColumnName: 'tenantId', foreignKeyConstraintName: 'posts_user_id_fkey' },
      +    { name: 'user_id', referencedColumnName: 'id', foreignKeyConstraintName: 'posts_user_id_fkey' },
      +  ])
      "
    `)
  })

  it('uses the types of SQLite', async () => {
    expect(await changedLines(on('sqlite'), CHANGES.widen)).toMatchInlineSnapshot(`
      "

      "
    `)
    expect(await changedLines(on('sqlite'), CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -import { Column, Entity, Index, JoinColumn, ManyToOne, PrimaryGeneratedColumn } from 'typeorm'
      +import { Column, Entity, Index, JoinColumn, ManyToOne, PrimaryGeneratedColumn, PrimaryColumn } from 'typeorm'
      -  @PrimaryGeneratedColumn() id!: number
      -  @Column('int', { name: 'tenant_id' }) tenantId!: number
      +  @PrimaryColumn({ type: 'integer' }) id!: number
      +  @Column('int', { name: 'tenant_id', primary: true }) tenantId!: number
      +  @Column({ name: 'tenant_id', type: 'integer' }) tenantId!: number
      -  @JoinColumn({ name: 'user_id' })
      +  @JoinColumn([
      +    { name: 'tenant_id', referencedColumnName: 'tenantId', foreignKeyConstraintName: 'posts_user_id_fkey' },
      +    { name: 'user_id', referencedColumnName: 'id', foreignKeyConstraintName: 'posts_user_id_fkey' },
      +  ])
      "
    `)
  })

  it("does not declare Keywright's tables, which TypeORM leaves alone", async () => {
    expect(await edit(classes, { kind: 'setup' })).toEqual({ files: {}, manual: [] })
  })

  const inherited = `${source.replace(/class (User|Revision) {\n.*\n/g, 'class $1 extends Base {\n')}
abstract class Base {
  @PrimaryGeneratedColumn() id!: number
}
`

  it('edits an inherited key where all its heirs change', async () => {
    const both = { ...CHANGES.rekey, tables: ['users', 'revisions'] }
    expect(await changedLines({ ...classes, source: inherited }, both)).toMatchInlineSnapshot(`
      "
      +import { uuidv7 } from 'keywright'
      +import { Key, KeyRef } from 'keywright/typeorm'
      -  @Column('int', { name: 'user_id' }) userId!: number
      +  @KeyRef(uuidv7(), { name: 'user_id' }) userId!: string
      -  @PrimaryGeneratedColumn() id!: number
      +  @Key(uuidv7()) id!: string
      "
    `)
  })

  const toFlake = { ...CHANGES.adopt, to: 'flake53' }

  it('leaves a shared key to the user where the base class makes it', async () => {
    const making = inherited.replace(/id!: number\n}\n$/, 'id: number = nextId()\n}\n')
    const { manual } = await edit({ ...classes, source: making }, toFlake)
    expect(manual).toMatchObject([{ column: 'id', reason: expect.stringContaining('Base also declares it') }])
  })

  it('maps a redeclared key to a new column, and leaves its base class alone', async () => {
    const own = inherited.replace('User extends Base {\n', '$&  @Key(flake53()) declare id: number\n')
    const text = await renamed({ ...classes, source: own }, 'users', 'id')
    expect(text).toBe(own.replace('flake53()', "flake53(), { name: 'id_new' }"))
  })

  it('names the type of a redeclared key through its base class', async () => {
    const branded = inherited
      .replace(/id!: number\n}\n$/, 'id!: Id\n}\n')
      .replace('User extends Base', '$&<Dto>')
    expect(await changedLines({ ...classes, source: branded }, toFlake)).toContain(
      "@Key(flake53()) declare id: Base<Dto>['id']",
    )
  })

  it('leaves an inherited key to the user where another heir keeps its old type', async () => {
    expect((await edit({ ...classes, source: inherited }, CHANGES.rekey)).manual).toMatchInlineSnapshot(`
      [
        {
          "column": "id",
          "edit": "Declare id as uuid, not null, no database default, the primary key, a Keywright key of uuidv7()",
          "reason": "Base also declares it for Revision: name them in the same command, or move it out of that class",
          "table": "users",
        },
      ]
    `)
  })
})

describe('the editor of EntitySchema objects', () => {
  it('adds a version', async () => {
    expect(await changedLines(objects, CHANGES.version)).toMatchInlineSnapshot(`
      "
      +const { versionColumn } = require('keywright/typeorm')
      +    version: versionColumn(),
      "
    `)
  })

  it('widens a key and its references', async () => {
    expect(await changedLines(objects, CHANGES.widen)).toMatchInlineSnapshot(`
      "
      -    id: { type: 'int', primary: true, generated: true },
      +    id: { type: 'bigint', generated: 'increment', primary: true },
      -    userId: { type: 'int', name: 'user_id' },
      +    userId: { name: 'user_id', type: 'bigint' },
      "
    `)
  })

  it('hands a key over to a strategy', async () => {
    expect(await changedLines(objects, CHANGES.adopt)).toMatchInlineSnapshot(`
      "
      +const { tsid } = require('keywright')
      +const { keyColumn, keyRefColumn } = require('keywright/typeorm')
      -    id: { type: 'int', primary: true, generated: true },
      +    id: keyColumn(tsid()),
      -    userId: { type: 'int', name: 'user_id' },
      +    userId: keyRefColumn(tsid(), { name: 'user_id' }),
      "
    `)
  })

  it('gives a key and its references another type', async () => {
    expect(await changedLines(objects, CHANGES.rekey)).toMatchInlineSnapshot(`
      "
      +const { uuidv7 } = require('keywright')
      +const { keyColumn, keyRefColumn } = require('keywright/typeorm')
      -    id: { type: 'int', primary: true, generated: true },
      +    id: keyColumn(uuidv7()),
      -    userId: { type: 'int', name: 'user_id' },
      +    userId: keyRefColumn(uuidv7(), { name: 'user_id' }),
      "
    `)
  })

  it('adds a second key with its unique index', async () => {
    expect(await changedLines(objects, CHANGES.addKey)).toMatchInlineSnapshot(`
      "
      +const { uuidv4 } = require('keywright')
      +const { keyColumn } = require('keywright/typeorm')
      +    publicId: keyColumn(uuidv4(), { name: 'public_id', primary: false, unique: false }),
      +  indices: [{ columns: ['publicId'], unique: true }],
      "
    `)
  })

  it('makes a composite key, and widens the relation to it', async () => {
    expect(await changedLines(objects, CHANGES.composite)).toMatchInlineSnapshot(`
      "
      -    tenantId: { type: 'int', name: 'tenant_id' },
      +    tenantId: { type: 'int', name: 'tenant_id', primary: true },
      +    tenantId: { name: 'tenant_id', type: 'integer' },
      -    user: { type: 'many-to-one', target: 'User', joinColumn: { name: 'user_id' } },
      +    user: { type: 'many-to-one', target: 'User', joinColumn: [
      +      { name: 'tenant_id', referencedColumnName: 'tenantId', foreignKeyConstraintName: 'posts_user_id_fkey' },
      +      { name: 'user_id', referencedColumnName: 'id', foreignKeyConstraintName: 'posts_user_id_fkey' },
      +    ] },
      "
    `)
  })

  it('replaces an external key and its index', async () => {
    expect(await changedLines(objects, CHANGES.keyMap)).toMatchInlineSnapshot(`
      "
      +const { uuidv7 } = require('keywright')
      +const { keyColumn } = require('keywright/typeorm')
      -    id: { type: 'int', primary: true, generated: true },
      -    code: { type: 'text' },
      +    id: { type: 'integer', generated: 'increment' },
      +    uid: keyColumn(uuidv7()),
      +    version: { type: 'integer', primary: true },
      -  indices: [{ name: 'by_code', columns: ['code'] }],
      +  indices: [{ columns: ['id'], unique: true }],
      "
    `)
  })

  it('maps a property to a renamed column', async () => {
    const expected = objects.source.replaceAll('user_id', 'user_id_new')
    expect(await renamed(objects, 'posts', 'user_id')).toBe(expected)
  })

  itKeepsTheRest(objects)
})
