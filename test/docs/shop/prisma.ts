import { modelOf, type OrmApp, TABLE_IMPORT } from './orm-app.ts'

const SCHEMA = `generator client {
  provider = "prisma-client"
  output   = "../src/generated/prisma"
}

datasource db {
  provider = "postgresql"
}

model User {
  id     Int     @id @default(autoincrement())
  name   String
  orders Order[]

  @@map("users")
}

model Order {
  id     Int         @id @default(autoincrement())
  userId Int         @map("user_id")
  user   User        @relation(fields: [userId], references: [id], onDelete: NoAction, onUpdate: NoAction)
  items  OrderItem[]

  @@map("orders")
}

model OrderItem {
  id      Int    @id @default(autoincrement())
  orderId Int    @map("order_id")
  order   Order  @relation(fields: [orderId], references: [id], onDelete: NoAction, onUpdate: NoAction)
  name    String

  @@map("order_items")
}

model Event {
  id   Int    @id @default(autoincrement())
  name String

  @@map("events")
}

model Post {
  id        String    @id @default(cuid())
  title     String
  createdAt DateTime  @default(now()) @map("created_at")
  comments  Comment[]

  @@map("posts")
}

model Comment {
  id     Int    @id @default(autoincrement())
  postId String @map("post_id")
  post   Post   @relation(fields: [postId], references: [id], onDelete: NoAction, onUpdate: NoAction)
  body   String

  @@map("comments")
}

model Invoice {
  id    Int           @id @default(autoincrement())
  total Int
  lines InvoiceLine[]

  @@map("invoices")
}

model InvoiceLine {
  id        Int     @id @default(autoincrement())
  invoiceId Int     @map("invoice_id")
  invoice   Invoice @relation(fields: [invoiceId], references: [id], onDelete: NoAction, onUpdate: NoAction)
  name      String

  @@map("invoice_lines")
}

model Product {
  id   Int    @id @default(autoincrement())
  name String

  @@map("products")
}

model Contact {
  id    Int    @id @default(autoincrement())
  owner String
  name  String

  @@map("contacts")
}
`

export const prisma: OrmApp = {
  packages: ['prisma', '@prisma/client', '@prisma/adapter-pg'],
  migrate: 'npx prisma migrate deploy && npx prisma generate',
  files: {
    'prisma/schema.prisma': SCHEMA,
    'prisma/migrations/0_baseline/migration.sql': 'select 1;\n',
    'prisma.config.ts': `export default { schema: 'prisma', datasource: { url: process.env.DATABASE_URL } }\n`,
    'src/db.ts': `import { PrismaPg } from '@prisma/adapter-pg'
import { PrismaClient } from './generated/prisma/client.js'

const adapter = new PrismaPg({ connectionString: process.env.DATABASE_URL })
export const prisma = new PrismaClient({ adapter })
`,
  },
  translate: (code) =>
    code
      .replace(TABLE_IMPORT, (_, table) => `const ${table} = '${modelOf(table)}' as const`)
      .replace('{ db, kw }', '{ prisma, kw }')
      .replaceAll('db.transaction', 'prisma.$transaction'),
}
