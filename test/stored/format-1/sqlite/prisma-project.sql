PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE users (id integer primary key autoincrement, name varchar(20) not null);
INSERT INTO users VALUES(3,'Ada');
INSERT INTO users VALUES(4,'Grace');
CREATE TABLE orders (id integer primary key autoincrement, user_id integer not null, item varchar(20) not null,
      constraint orders_user foreign key (user_id) references users (id) on delete cascade);
INSERT INTO orders VALUES(4,4,'relays');
INSERT INTO orders VALUES(5,3,'gears');
INSERT INTO orders VALUES(6,4,'tape');
CREATE TABLE _prisma_migrations (id varchar(36) primary key, checksum varchar(64) not null,
    finished_at datetime, migration_name varchar(255) not null, logs text, rolled_back_at datetime,
    started_at datetime not null default current_timestamp, applied_steps_count integer not null default 0);
INSERT INTO _prisma_migrations VALUES('2c75cdd8-c778-49b6-9b21-5368c03efa4b','354b7196c9ba5fb4b21cf615bb6ec4cd5c07503c34229feef033fc081a8c03f4','2026-12-30T00:17:15.522+00:00','0_baseline',NULL,NULL,'2026-12-30T00:17:15.518+00:00',1);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('users',4);
INSERT INTO sqlite_sequence VALUES('orders',6);
COMMIT;
