export const TABLES = `create table author (id serial primary key, name varchar(20) not null);
  create table book (id serial primary key, author_id integer not null references author on delete cascade, title varchar(20) not null)`

export const ROWS =
  "insert into author (name) values ('ada'); insert into book (author_id, title) values (1, 'notes')"
