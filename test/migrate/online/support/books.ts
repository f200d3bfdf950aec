export const TABLES = `create table author (id serial primary key, name varchar(20) not null);
  create table book (id serial primary key, author_id integer not null references author on delete cascade, title varchar(20) not null)`

export const ROWS =
  "insert into author (name) values ('ada'); insert into book (author_id, title) select id, 'notes' from author"

/** No author has the key 1, which MySQL would find equal to a UUIDv7 in text. */
export const MYSQL_TABLES = `create table author (id int auto_increment primary key, name varchar(20) not null) auto_increment = 3;
  create table book (id int auto_increment primary key, author_id int not null, title varchar(20) not null,
    index book_author (author_id), constraint written_by foreign key (author_id) references author (id) on delete cascade)`
