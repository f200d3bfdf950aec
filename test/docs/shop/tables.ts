/** The shop's database before Keywright. Each guide has tables of its own. */
export const TABLES = `
create table users (id serial primary key, name text not null);
create table orders (id serial primary key, user_id integer not null references users);
create table order_items (id serial primary key, order_id integer not null references orders, name text not null);
create table events (id serial primary key, name text not null);
create table posts (id text primary key, title text not null, created_at timestamp(3) not null default now());
create table comments (id serial primary key, post_id text not null references posts, body text not null);
create table invoices (id serial primary key, total integer not null);
create table invoice_lines (id serial primary key, invoice_id integer not null references invoices, name text not null);
create table products (id serial primary key, name text not null);
create table contacts (id serial primary key, owner text not null, name text not null);

insert into users (name) values ('Grace'), ('Alan');
alter sequence orders_id_seq restart with 1499999001;
insert into orders (user_id) select 1 + n % 2 from generate_series(1, 1000) n;
insert into order_items (order_id, name) select id, 'Item ' || n from orders, generate_series(1, 3) n;
insert into events (name) select 'Event ' || n from generate_series(1, 100) n;
insert into posts values ('cjld2cjxh0000qzrmn831i7rn', 'First post', '2018-08-28'), ('cjld2cyuq0000t3rmniod1foy', 'Second post', '2018-08-29');
insert into comments (post_id, body) select id, 'On ' || title from posts;
insert into invoices (total) values (100), (250);
insert into invoice_lines (invoice_id, name) select id, 'Line of ' || total from invoices;
insert into products (name) values ('Desk');
insert into contacts (owner, name) values ('grace', 'Alan');
analyze;
`

/** Every link between the shop's first rows, in words that no change of keys may alter. */
export const LINKS = `
select 'order' as link, users.name || order_items.name as words, order_items.id::text as child
  from order_items join orders on orders.id = order_id join users on users.id = user_id
union all select 'comment', title || body, comments.id::text from comments join posts on posts.id = post_id
union all select 'line', total || name, invoice_lines.id::text from invoice_lines join invoices on invoices.id = invoice_id
order by 1, 3`
