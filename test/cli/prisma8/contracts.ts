// One shop in both of Prisma 8's languages, with the forms that an editor might trip over.
import { HEAD } from '../projects/prisma8.ts'

export const PSL = `${HEAD}
types {
  Serial = Int @default(autoincrement())
}

model mixin Stamped {
  createdAt DateTime @default(now())
}

/// Someone's account.
model User {
  id      Int      @id @default(autoincrement()) // the key
  email   String   @unique
  +Stamped
  posts   Post[]
  profile Profile?

  @@check(expression: sql\`email <> '(// "' \`, name: "has_email")
  @@map("users")
}

model Post {
  id       Serial @id
  title    String(storage: varchar, length: 40) @default('it')
  authorId Int    @map("author_id")
  author   User   @relation(fields: [authorId], references: [id], onDelete: Cascade)

  @@index([sort(authorId, Desc), title], name: "by_author")
  @@map("posts")
}

model Profile {
  id     Uuid @id @onCreate(uuid())
  userId Int  @unique
  user   User @relation(fields: [userId], references: [id])

  @@map("profiles")
}

model Shipment {
  id     Int    @id @default(autoincrement())
  legacy String

  @@map("shipments")
}

namespace audit {
  model Event {
    id   Int @id @default(autoincrement())
    note String

    @@map("events")
  }
}
`

export const BUILDER = `import { autoincrement, defineContract, field, model, postgres15, postgresDriver, sort, type } from '@prisma/orm-postgres/contract-builder';

const Event = model('Event', {
  namespace: 'audit',
  fields: {
    id: field.column(type.Int()).id().default(autoincrement()),
    note: field.column(type.String()),
  },
}).sql({ table: 'events' });

export const contract = defineContract(
  { requiredCapabilities: [...postgres15, ...postgresDriver], namespaces: ['audit'] },
  ({ field, model, rel, gen }) => {
    const Serial = field.column(type.Int()).default(autoincrement());
    const counted = { id: Serial.id() };

    /** Someone's account. */
    const User = model('User', {
      fields: {
        id: field
          .column(type.Int())
          .id() // the key
          .default(autoincrement()),
        email: field.column(type.String()).unique(),
      },
    });

    const Post = model('Post', {
      fields: {
        id: Serial.id(),
        title: field.column(type.String({ storage: 'varchar', length: 40 })).default('it'),
        authorId: field.column(type.Int()).column('author_id'),
      },
      relations: {
        author: rel.belongsTo(User, { from: 'authorId', to: 'id' }).sql({ fk: { onDelete: 'cascade' } }),
      },
    }).sql(({ cols, constraints }) => ({
      table: 'posts',
      indexes: [constraints.index([sort(cols.authorId, { direction: 'desc' }), cols.title], { name: 'by_author' })],
    }));

    const Profile = model('Profile', {
      fields: {
        id: field.column(type.Uuid()).id().onCreate(gen.uuid()),
        userId: field.column(type.Int()).unique(),
      },
    }).sql(({ cols, constraints }) => ({
      table: 'profiles',
      foreignKeys: [constraints.foreignKey(cols.userId, User.refs.id)],
    }));

    return {
      models: {
        User: User.relations({
          posts: rel.hasMany(() => Post, { by: 'authorId' }),
          profile: rel.hasOne(Profile, { by: 'userId' }),
        }).sql({ table: 'users' }),
        Post,
        Profile,
        Shipment: model('Shipment', { fields: { ...counted, legacy: field.column(type.String()) } }).sql({
          table: 'shipments',
        }),
        Event,
      },
    };
  },
);
`

export const ROWS = `insert into users (email) values ('ada'), ('bob');
  insert into posts (title, author_id) values ('one', 2), ('two', 1);
  insert into profiles (id, "userId") values (gen_random_uuid(), 2);
  insert into shipments (legacy) values ('A'), ('B'), ('A');
  insert into audit.events (note) values ('first')`
