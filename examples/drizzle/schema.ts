import { pgTable, text } from 'drizzle-orm/pg-core'
import { typeid, uuidv7 } from 'keywright'
import { key, keyRef, version } from 'keywright/drizzle/pg'

export const authors = pgTable('authors', {
  id: key(typeid('author')).primaryKey(),
  name: text().notNull(),
})

export const pages = pgTable('pages', {
  id: key(uuidv7()).primaryKey(),
  authorId: keyRef('author_id', typeid('author'))
    .notNull()
    .references(() => authors.id),
  body: text().notNull(),
  version: version({ required: true }),
})
