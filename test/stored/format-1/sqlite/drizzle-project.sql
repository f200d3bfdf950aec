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
CREATE TABLE IF NOT EXISTS "__drizzle_migrations" (
				id SERIAL PRIMARY KEY,
				hash text NOT NULL,
				created_at numeric
			);
INSERT INTO __drizzle_migrations VALUES(NULL,'4a45092ccf992ea92250053a80b931b787924ba61648f420555511b84f10ab6c',1798589834458);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('users',4);
INSERT INTO sqlite_sequence VALUES('orders',6);
COMMIT;
