import { modelOf, type OrmApp, TABLE_IMPORT } from './orm-app.ts'

const ENTITIES = `import { Column, Entity, JoinColumn, ManyToOne, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm'

@Entity('users')
export class User {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('text')
  name!: string
}

@Entity('orders')
export class Order {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('integer', { name: 'user_id' })
  userId!: number

  @ManyToOne(() => User)
  @JoinColumn({ name: 'user_id' })
  user?: User
}

@Entity('order_items')
export class OrderItem {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('integer', { name: 'order_id' })
  orderId!: number

  @ManyToOne(() => Order)
  @JoinColumn({ name: 'order_id' })
  order?: Order

  @Column('text')
  name!: string
}

@Entity('events')
export class Event {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('text')
  name!: string
}

@Entity('posts')
export class Post {
  @PrimaryColumn('text')
  id!: string

  @Column('text')
  title!: string

  @Column('timestamp', { name: 'created_at', precision: 3, default: () => 'now()' })
  createdAt!: Date
}

@Entity('comments')
export class Comment {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('text', { name: 'post_id' })
  postId!: string

  @ManyToOne(() => Post)
  @JoinColumn({ name: 'post_id' })
  post?: Post

  @Column('text')
  body!: string
}

@Entity('invoices')
export class Invoice {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('integer')
  total!: number
}

@Entity('invoice_lines')
export class InvoiceLine {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('integer', { name: 'invoice_id' })
  invoiceId!: number

  @ManyToOne(() => Invoice)
  @JoinColumn({ name: 'invoice_id' })
  invoice?: Invoice

  @Column('text')
  name!: string
}

@Entity('products')
export class Product {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('text')
  name!: string
}

@Entity('contacts')
export class Contact {
  @PrimaryGeneratedColumn()
  id!: number

  @Column('text')
  owner!: string

  @Column('text')
  name!: string
}
`

export const typeorm: OrmApp = {
  packages: ['typeorm'],
  migrate: 'npx tsx node_modules/typeorm/cli.js migration:run -d src/data-source.ts',
  files: {
    'src/entities.ts': ENTITIES,
    'src/data-source.ts': `import { DataSource } from 'typeorm'
import * as entities from './entities.js'

export const dataSource = new DataSource({
  type: 'postgres',
  url: process.env.DATABASE_URL,
  entities: Object.values(entities),
  migrations: ['src/migrations/*.ts'],
})
`,
    'src/migrations/1000000000000-baseline.ts': `export class Baseline1000000000000 {
  async up() {}
  async down() {}
}
`,
    'src/db.ts': `import { dataSource } from './data-source.js'

await dataSource.initialize()
export { dataSource }
`,
  },
  translate: (code) =>
    code
      .replace(TABLE_IMPORT, (_, table) => `import { ${modelOf(table)} as ${table} } from './entities.js'`)
      .replace('{ db, kw }', '{ dataSource, kw }')
      .replaceAll('db.transaction', 'dataSource.transaction'),
}
