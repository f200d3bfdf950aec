import { derived, flake53, hilo, identity, tsid, ulid, uuidv4, uuidv7 } from 'keywright'
import { Key, KeyRef, Version } from 'keywright/typeorm'
import {
  BeforeInsert,
  Column,
  DeleteDateColumn,
  Entity,
  JoinColumn,
  JoinTable,
  ManyToMany,
  ManyToOne,
  OneToMany,
  OneToOne,
  PrimaryColumn,
  PrimaryGeneratedColumn,
  type Relation,
  Tree,
  TreeChildren,
  TreeParent,
  VersionColumn,
} from 'typeorm'

const text = { type: 'varchar', length: 100, nullable: true } as const

@Entity('tags')
export class Tag {
  @Key(flake53()) id!: number
  @Column(text) name!: string | null
}

@Entity('authors')
export class Author {
  @Key(tsid()) id!: string
  @Version() version!: number
  @Column(text) name!: string | null
  @Column({ ...text, unique: true }) email!: string | null
  @DeleteDateColumn() deletedAt!: Date | null
  @OneToMany(
    () => Book,
    (book) => book.author,
    { cascade: true },
  )
  books!: Book[]
  @ManyToMany(() => Tag, { cascade: ['insert'] }) @JoinTable() tags!: Tag[]
}

@Entity('books')
export class Book {
  @Key(uuidv4()) id!: string
  @Version({ name: 'row_version' }) version!: number
  @Column(text) title!: string | null
  @ManyToOne(
    () => Author,
    (author) => author.books,
    { onDelete: 'CASCADE' },
  )
  author!: Author
  @KeyRef(tsid(), { nullable: true }) editorId!: string | null
}

/** An integer primary key with a public one beside it, and TypeORM's own version column. */
@Entity('orders')
export class Order {
  @PrimaryGeneratedColumn() id!: number
  @Key(uuidv7(), { primary: false }) publicId!: string
  @VersionColumn() version!: number
  @Column({ ...text, unique: true }) note!: string | null
}

@Entity('accounts')
export class Account {
  @Key(hilo({ blockSize: 2 })) id!: string
  @Version({ required: true }) version!: number
  @Column({ type: 'int', default: 0 }) balance!: number
  @ManyToOne(() => Account, { onDelete: 'CASCADE' }) parent!: Account | null
}

@Entity('folders')
export class Folder {
  @Key(uuidv7(), { column: 'binary(16)' }) id!: string
  @Version() version!: number
  @OneToMany(
    () => Page,
    (page) => page.folder,
    { cascade: true },
  )
  pages!: Page[]
  @ManyToMany(() => Page) @JoinTable() pinned!: Page[]
}

@Entity('pages')
export class Page {
  @Key(uuidv7(), { column: 'binary(16)' }) id!: string
  @ManyToOne(
    () => Folder,
    (folder) => folder.pages,
  )
  folder!: Folder
}

@Entity('profiles')
export class Profile {
  @Key(derived('{authorId}-{kind}')) id!: string
  @Version() version!: number
  @KeyRef(tsid()) authorId!: string
  @ManyToOne(() => Author, { cascade: ['insert'] }) @JoinColumn({ name: 'authorId' }) author!: Author
  @Column(text) kind!: string

  @BeforeInsert() lowerKind() {
    this.kind = this.kind.toLowerCase()
  }
}

export class Audit {
  @Version() version!: number
  @Column(text) by!: string | null
}

@Entity('tickets')
export class Ticket {
  @Key(identity({ as: 'bigint' })) id!: string
  @Column(() => Audit) audit!: Audit
}

@Entity('sections')
@Tree('materialized-path')
export class Section {
  @Key(ulid(), { column: 'varchar(64)' }) id!: string
  @Version() version!: number
  @TreeParent() parent!: Section | null
  @TreeChildren({ cascade: true }) children!: Section[]
}

/** Its lists hold rows without a version, under keys that are TypeORM's own. */
@Entity('carts')
export class Cart {
  @Key(tsid()) id!: string
  @Version() version!: number
  @Column(text) name!: string | null
  @OneToMany(
    () => Item,
    (item) => item.cart,
  )
  items!: Item[]
  @OneToMany(
    () => Line,
    (line) => line.cart,
    { cascade: true },
  )
  lines!: Line[]
  @OneToMany(
    () => Coupon,
    (coupon) => coupon.cart,
  )
  coupons!: Coupon[]
  @OneToOne(
    () => Receipt,
    (receipt) => receipt.cart,
    { cascade: true },
  )
  receipt!: Relation<Receipt> | null
}

@Entity('items')
export class Item {
  @PrimaryColumn('bigint') id!: string
  @ManyToOne(
    () => Cart,
    (cart) => cart.items,
    { cascade: ['insert'] },
  )
  cart!: Cart | null
}

@Entity('cart_lines')
export class Line {
  @PrimaryGeneratedColumn() id!: number
  @Column(text) name!: string | null
  @ManyToOne(
    () => Cart,
    (cart) => cart.lines,
    { orphanedRowAction: 'delete' },
  )
  cart!: Cart
}

@Entity('receipts')
export class Receipt {
  @PrimaryGeneratedColumn('uuid') id!: string
  @OneToOne(
    () => Cart,
    (cart) => cart.receipt,
  )
  @JoinColumn()
  cart!: Cart | null
}

/** A natural key, which can come again. */
@Entity('coupons')
export class Coupon {
  @PrimaryColumn({ type: 'varchar', length: 100 }) code!: string
  @Version() version!: number
  @Column(text) label!: string | null
  @ManyToOne(
    () => Cart,
    (cart) => cart.coupons,
  )
  cart!: Cart | null
}

/** Its lists hold rows that can be soft-deleted, and one of them is lazy. */
@Entity('shelves')
export class Shelf {
  @Key(uuidv7()) id!: string
  @Version() version!: number
  @DeleteDateColumn() deletedAt!: Date | null
  @ManyToOne(
    () => Shelf,
    (shelf) => shelf.shelves,
  )
  parent!: Shelf | null
  @OneToMany(
    () => Shelf,
    (shelf) => shelf.parent,
    { lazy: true, cascade: true },
  )
  shelves!: Promise<Shelf[]>
  @ManyToMany(() => Shelf) @JoinTable() neighbours!: Shelf[]
}

export const entities = [
  Tag,
  Author,
  Book,
  Order,
  Account,
  Folder,
  Page,
  Profile,
  Ticket,
  Section,
  Cart,
  Item,
  Line,
  Receipt,
  Coupon,
  Shelf,
]
