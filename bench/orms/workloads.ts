import { uuidv7 } from 'keywright'

export const BULK: number = 1000
export const CHILDREN_EACH: number = 3

export const TABLES: string = `
  create table notes (id uuid primary key, version integer not null default 1, title text not null);
  create table logs (id serial primary key, title text not null);
  create table serial_parents (id bigserial primary key, title text not null);
  create table serial_children (
    id bigserial primary key, "parentId" bigint not null references serial_parents, title text not null
  );
  create table hilo_parents (id bigint primary key, title text not null);
  create table hilo_children (
    id bigint primary key, "parentId" bigint not null references hilo_parents, title text not null
  )`

/** What is measured on one ORM, with Keywright or bare. */
export interface Workloads {
  insert(): Promise<unknown>
  insertMany(): Promise<unknown>
  /** Raises one row's version, naming the version that it has, and throws if no row has it. */
  update(): Promise<unknown>
  /** TypeORM's `save` of a changed entity. It checks the version only with Keywright. */
  save?(): Promise<unknown>
  /** An insert, an update and a read of an entity with neither a strategy nor a version. */
  unmanaged(): Promise<unknown>
  /** Parents and their children in one transaction: by `hilo()`, or bare by auto-increment. */
  families(): Promise<unknown>
}

/** `hollow` is for Prisma: no Keywright, but a query hook that does nothing, and keys given to every row. */
export type Variant = 'managed' | 'bare' | 'hollow'

export type Open = (url: string, variant: Variant) => Promise<Workloads>

const keys = uuidv7()

/** The bare ORM is given its keys, which are made here, within the timed call. */
export function newNote(managed: boolean): { id?: string; title: string } {
  return managed ? { title: 'A note' } : { id: keys.next(), title: 'A note' }
}

export function newNotes(managed: boolean): { id?: string; title: string }[] {
  return Array.from({ length: BULK }, () => newNote(managed))
}

/** The hand-written end of a version check. */
export function assertOneRow(count: number | null | undefined): void {
  if (count !== 1) throw new Error('The version is stale.')
}

export function newParents(): { title: string }[] {
  return Array.from({ length: BULK }, () => ({ title: 'A parent' }))
}

export function childrenOf<Key>(parents: readonly { id: Key }[]): { parentId: Key; title: string }[] {
  return parents.flatMap(({ id }) =>
    Array.from({ length: CHILDREN_EACH }, () => ({ parentId: id, title: 'A child' })),
  )
}
