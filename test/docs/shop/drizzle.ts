import type { OrmApp } from './orm-app.ts'

const SCHEMA = `import { integer, pgTable, serial, text, timestamp } from 'drizzle-orm/pg-core'
import { cuid } from './cuid.js'

export const users = pgTable('users', {
  id: serial('id').primaryKey(),
  name: text('name').notNull(),
})

export const orders = pgTable('orders', {
  id: serial('id').primaryKey(),
  userId: integer('user_id').notNull().references(() => users.id),
})

export const orderItems = pgTable('order_items', {
  id: serial('id').primaryKey(),
  orderId: integer('order_id').notNull().references(() => orders.id),
  name: text('name').notNull(),
})

export const events = pgTable('events', {
  id: serial('id').primaryKey(),
  name: text('name').notNull(),
})

export const posts = pgTable('posts', {
  id: text('id').primaryKey().$defaultFn(cuid),
  title: text('title').notNull(),
  createdAt: timestamp('created_at', { precision: 3 }).notNull().defaultNow(),
})

export const comments = pgTable('comments', {
  id: serial('id').primaryKey(),
  postId: text('post_id').notNull().references(() => posts.id),
  body: text('body').notNull(),
})

export const invoices = pgTable('invoices', {
  id: serial('id').primaryKey(),
  total: integer('total').notNull(),
})

export const invoiceLines = pgTable('invoice_lines', {
  id: serial('id').primaryKey(),
  invoiceId: integer('invoice_id').notNull().references(() => invoices.id),
  name: text('name').notNull(),
})

export const products = pgTable('products', {
  id: serial('id').primaryKey(),
  name: text('name').notNull(),
})

export const contacts = pgTable('contacts', {
  id: serial('id').primaryKey(),
  owner: text('owner').notNull(),
  name: text('name').notNull(),
})
`

export const drizzle: OrmApp = {
  packages: ['drizzle-orm', 'drizzle-kit'],
  migrate: 'npx drizzle-kit migrate',
  files: {
    'src/schema.ts': SCHEMA,
    'src/cuid.ts': `export const cuid = () => 'c' + Math.random().toString(36).slice(2)\n`,
    'drizzle.config.ts': `export default {
  dialect: 'postgresql',
  schema: './src/schema.ts',
  dbCredentials: { url: process.env.DATABASE_URL },
}
`,
    'src/db.ts': `import { drizzle } from 'drizzle-orm/node-postgres'

export const db = drizzle(process.env.DATABASE_URL!)
`,
  },
  translate: (code) => code,
}
