SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA keywright_online;
CREATE FUNCTION keywright_online.fill_1() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$ 
#variable_conflict use_column
begin
  if tg_op = 'INSERT' then
    if new."id_new" is null then new."id_new" := keywright_online.to_new_1(new."id"::integer);
    elsif new."id" is null then new."id" := keywright_online.to_old_1(new."id_new"::uuid);
    else new."id" := keywright_online.reconcile_1(new."id"::integer, new."id_new"::uuid, true);
    end if;
  elsif new."id_new" is distinct from old."id_new" then
    if new."id" is distinct from old."id" then new."id" := keywright_online.reconcile_1(new."id"::integer, new."id_new"::uuid, false);
    else new."id" := keywright_online.to_old_1(new."id_new"::uuid);
    end if;
  elsif new."id_new" is null or new."id" is distinct from old."id" then new."id_new" := keywright_online.to_new_1(new."id"::integer);
  end if;
  return new;
end
 $$;
CREATE FUNCTION keywright_online.fill_2() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$ 
#variable_conflict use_column
begin
  if tg_op = 'INSERT' then
    if new."user_id_new" is null then new."user_id_new" := keywright_online.to_new_1(new."user_id"::integer);
    elsif new."user_id" is null then new."user_id" := keywright_online.to_old_1(new."user_id_new"::uuid);
    else new."user_id" := keywright_online.reconcile_1(new."user_id"::integer, new."user_id_new"::uuid, false);
    end if;
  elsif new."user_id_new" is distinct from old."user_id_new" then
    if new."user_id" is distinct from old."user_id" then new."user_id" := keywright_online.reconcile_1(new."user_id"::integer, new."user_id_new"::uuid, false);
    else new."user_id" := keywright_online.to_old_1(new."user_id_new"::uuid);
    end if;
  elsif new."user_id_new" is null or new."user_id" is distinct from old."user_id" then new."user_id_new" := keywright_online.to_new_1(new."user_id"::integer);
  end if;
  return new;
end
 $$;
CREATE FUNCTION keywright_online.next_of_counter_1() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$ 
declare
  drawn bigint;
begin
  perform pg_advisory_xact_lock(1801812343, 'keywright_online.counter_1'::regclass::integer);
  select setval('keywright_online.counter_1', last_value + 1 * is_called::integer) into drawn from keywright_online.counter_1;
  raise sqlstate 'KW001';
exception when sqlstate 'KW001' then
  return drawn;
end
 $$;
CREATE FUNCTION keywright_online.reconcile_1(integer, uuid, boolean) RETURNS integer
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$ 
declare
  known integer;
begin
  if $1 is null and $2 is null then return null; end if;
  if $1 is not null and $2 is not null then
    if keywright_online.remember_1($1, $2) then return $1; end if;
    select key_1 into known from keywright_online.map_1 where new_key = $2;
    if known = $1 or ($3 and found and not exists (select from keywright_online.map_1 where key_1 = $1)) then return known; end if;
  end if;
  raise exception using errcode = 'check_violation', message = format('Keywright: the old key %s and the new key %s are not those of one row of %s. Write only one of the two columns.', $1, $2, 'users');
end
 $_$;
CREATE FUNCTION keywright_online.remember_1(integer, uuid) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $_$ 
begin
  insert into keywright_online.map_1 values ($1, $2) on conflict do nothing;
  if not found then return false; end if;
  insert into keywright_key_maps (map, external_id, internal_key, origin)
select 'rekey:users', ($1::text collate "C"), ($2::text collate "C"), 1 where ($1::text collate "C") <> ($2::text collate "C") on conflict do nothing;
  return true;
end
 $_$;
CREATE FUNCTION keywright_online.to_new_1(integer) RETURNS uuid
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$ 
declare
  made uuid;
begin
  for attempt in 1..10000 loop
    if $1 is null then return null; end if;
    select new_key into made from keywright_online.map_1 where key_1 = $1;
    if found then return made; end if;
    made := (select ((lpad(to_hex(((tick) / 65536)), 8, '0') || '-' || lpad(to_hex(tick % 65536), 4, '0') || '-7' || lpad(to_hex(counter), 3, '0') || substr(gen_random_uuid()::text, 19)))::uuid from (select ((cast(floor(extract(epoch from clock_timestamp()) * 1000) as bigint) - 0) / 1) as tick, keywright_online.next_of_counter_1() % 4096 as counter, 0 as noise) as parts);
    if keywright_online.remember_1($1, made) then return made; end if;
  end loop;
  raise exception using errcode = 'unique_violation', message = 'Keywright found no free key for users.id.';
end
 $_$;
CREATE FUNCTION keywright_online.to_old_1(uuid) RETURNS integer
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$ 
declare
  made integer;
begin
  for attempt in 1..10000 loop
    if $1 is null then return null; end if;
    select key_1 into made from keywright_online.map_1 where new_key = $1;
    if found then return made; end if;
    made := nextval('users_id_seq'::regclass);
    if keywright_online.remember_1(made, $1) then return made; end if;
  end loop;
  raise exception using errcode = 'unique_violation', message = 'Keywright found no free key for users.id.';
end
 $_$;
CREATE SEQUENCE keywright_online.counter_1
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE keywright_online.map_1 (
    key_1 integer,
    new_key uuid NOT NULL
);
CREATE TABLE public.keywright_apps (
    id bigint NOT NULL,
    label text NOT NULL COLLATE pg_catalog."C",
    issued_at_ms bigint NOT NULL,
    token bigint
);
CREATE TABLE public.keywright_changes (
    id integer NOT NULL,
    title text NOT NULL,
    state text NOT NULL,
    record text NOT NULL,
    progress text NOT NULL,
    started_at bigint NOT NULL,
    finished_at bigint
);
CREATE TABLE public.keywright_counters (
    name text NOT NULL COLLATE pg_catalog."C",
    next_value bigint NOT NULL,
    max_value bigint,
    partition_size bigint
);
CREATE TABLE public.keywright_format (
    version bigint NOT NULL
);
CREATE TABLE public.keywright_key_maps (
    map text NOT NULL COLLATE pg_catalog."C",
    external_id text NOT NULL COLLATE pg_catalog."C",
    internal_key text NOT NULL COLLATE pg_catalog."C",
    origin integer
);
CREATE TABLE public.keywright_layouts (
    name text NOT NULL COLLATE pg_catalog."C",
    layout text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.keywright_nodes (
    layout text NOT NULL COLLATE pg_catalog."C",
    node bigint NOT NULL,
    reserved_until_ms bigint NOT NULL,
    fence bigint NOT NULL
);
CREATE TABLE public.keywright_offline_grants (
    name text NOT NULL COLLATE pg_catalog."C",
    range_start bigint NOT NULL,
    range_end bigint NOT NULL,
    holder text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.keywright_offline_receipts (
    id text NOT NULL COLLATE pg_catalog."C",
    request text NOT NULL COLLATE pg_catalog."C",
    answer text NOT NULL,
    answered_at_ms bigint NOT NULL
);
CREATE TABLE public.orders (
    id integer NOT NULL,
    user_id integer NOT NULL,
    item character varying(20) NOT NULL,
    user_id_new uuid,
    CONSTRAINT keywright_online_3_not_null CHECK ((user_id_new IS NOT NULL))
);
CREATE SEQUENCE public.orders_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.orders_id_seq OWNED BY public.orders.id;
CREATE TABLE public.users (
    id integer NOT NULL,
    name character varying(20) NOT NULL,
    id_new uuid,
    CONSTRAINT keywright_online_2_not_null CHECK ((id_new IS NOT NULL))
)
WITH (fillfactor='10');
CREATE SEQUENCE public.users_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
ALTER TABLE ONLY public.orders ALTER COLUMN id SET DEFAULT nextval('public.orders_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
INSERT INTO keywright_online.map_1 VALUES
	(1, '01a2c44e-f5e1-7f88-a0dd-030f0783f1c3'),
	(2, '01a2c44e-f5e1-7f89-ab37-4cb7eaa7ff6c'),
	(3, '01a2c44e-f5e1-7f8a-93f9-47265669ba5d'),
	(4, '01a2c44e-f5e1-7f8b-97fb-00e72b8b46bd'),
	(5, '01a2c44e-f5e1-7f8c-9b13-05e3adf6ce7f'),
	(6, '01a2c44e-f5e1-7f8d-ac92-c0f29106c878'),
	(7, '01a2c44e-f5e1-7f8e-9db4-df3a26bc0621'),
	(8, '01a2c44e-f5e1-7f8f-9dab-2dc5db42d85f'),
	(9, '01a2c44e-f5e1-7f90-a70d-a57e8b562ea3'),
	(10, '01a2c44e-f5e1-7f91-8f90-202acf7046e1'),
	(11, '01a2c44e-f5e1-7f92-8e00-85ff31317ee7'),
	(12, '01a2c44e-f5e1-7f93-8d39-82d71f130f52'),
	(13, '01a2c44e-f5e1-7f94-83a4-91fbd9119a5c'),
	(14, '01a2c44e-f5e1-7f95-8263-b0e3f7d87216'),
	(15, '01a2c44e-f5e1-7f96-b920-fcdc5a2eef12'),
	(16, '01a2c44e-f5e1-7f97-a9c7-d121bc975c28'),
	(17, '01a2c44e-f5e1-7f98-987c-3269211b5cf7'),
	(18, '01a2c44e-f5e1-7f99-918a-daa2b5ccc601'),
	(19, '01a2c44e-f5e1-7f9a-bdad-784862c8ee6e'),
	(20, '01a2c44e-f5e1-7f9b-9f98-620e4738de27'),
	(21, '01a2c44e-f5e1-7f9c-aa2b-04a89bf022c7'),
	(22, '01a2c44e-f5e1-7f9d-abe9-24dc739fb90b'),
	(23, '01a2c44e-f5e1-7f9e-9fb7-7949f1c7d549'),
	(24, '01a2c44e-f5e1-7f9f-9dcb-6124dd227ef9'),
	(25, '01a2c44e-f5e1-7fa0-a2bc-e978a3e5296a'),
	(26, '01a2c44e-f5e1-7fa1-a692-27ec9d0b6735'),
	(27, '01a2c44e-f5e1-7fa2-9adf-a3f2b10f9ac2'),
	(28, '01a2c44e-f5e1-7fa3-a9dd-01b17da0612c'),
	(29, '01a2c44e-f5e1-7fa4-8390-dbfc5547a755'),
	(30, '01a2c44e-f5e1-7fa5-9667-63f111492152'),
	(31, '01a2c44e-f5e1-7fa6-a8ce-2eea788b1d9a'),
	(32, '01a2c44e-f5e1-7fa7-a9f8-b04c6d5cde6f'),
	(33, '01a2c44e-f5e1-7fa8-a7a3-b640e33cab4c'),
	(34, '01a2c44e-f5e1-7fa9-b857-fa9274c6f835'),
	(35, '01a2c44e-f5e1-7faa-a7b1-b3c6e99ee8b9'),
	(36, '01a2c44e-f5e1-7fab-84af-ef6808e9fc75'),
	(37, '01a2c44e-f5e1-7fac-a3a3-6cf384e30ec0'),
	(38, '01a2c44e-f5e1-7fad-b319-f1f2996bb08a'),
	(39, '01a2c44e-f5e1-7fae-b849-7e1d71085761'),
	(40, '01a2c44e-f5e1-7faf-b986-62c91fe46535'),
	(41, '01a2c44e-f5e1-7fb0-82b2-cfe5666028f2'),
	(42, '01a2c44e-f5e1-7fb1-a7b9-0c11757da8ba'),
	(43, '01a2c44e-f5e1-7fb2-bd7a-6a64beabf0be'),
	(44, '01a2c44e-f5e1-7fb3-817d-e1e35aa5adce'),
	(45, '01a2c44e-f5e1-7fb4-8e06-59a8e513194e'),
	(46, '01a2c44e-f5e1-7fb5-91aa-f71c7b8613fc'),
	(47, '01a2c44e-f5e1-7fb6-bcc6-3123b883eb66'),
	(48, '01a2c44e-f5e1-7fb7-bae5-be8c2fa582f7'),
	(49, '01a2c44e-f5e1-7fb8-82ca-1f3477a1ebd1'),
	(50, '01a2c44e-f5e1-7fb9-8f75-b3da7e051334'),
	(51, '01a2c44e-f5e1-7fba-93ba-fcc579099995'),
	(52, '01a2c44e-f5e1-7fbb-8e9d-27bcf7a6fdf4'),
	(53, '01a2c44e-f5e1-7fbc-aa1d-a35fa64ca165'),
	(54, '01a2c44e-f5e1-7fbd-a4c0-c496f71fd147'),
	(55, '01a2c44e-f5e1-7fbe-b0d2-05b3e1ed7bd9'),
	(56, '01a2c44e-f5e1-7fbf-867a-084adb91127b'),
	(57, '01a2c44e-f5e1-7fc0-9d06-fc2fd0fbb8c2'),
	(58, '01a2c44e-f5e1-7fc1-84d8-15388fd825bf'),
	(59, '01a2c44e-f5e1-7fc2-88aa-fd8d8467bfd1'),
	(60, '01a2c44e-f5e1-7fc3-a661-7c27b45c4ce4'),
	(61, '01a2c44e-f5e1-7fc4-a775-a80b622a4aeb'),
	(62, '01a2c44e-f5e1-7fc5-93aa-ea52f22adca8'),
	(63, '01a2c44e-f5e1-7fc6-bb86-202673b61e11'),
	(64, '01a2c44e-f5e1-7fc7-8f4b-c23e574e1c5c'),
	(65, '01a2c44e-f5e1-7fc8-ac91-b36ca4923c68'),
	(66, '01a2c44e-f5e1-7fc9-aa0c-8b969e33f030'),
	(67, '01a2c44e-f5e1-7fca-a7d6-5a16f75b53e4'),
	(68, '01a2c44e-f5e1-7fcb-b303-42b1cc8bd2ea'),
	(69, '01a2c44e-f5e1-7fcc-ab66-1152dbc28812'),
	(70, '01a2c44e-f5e1-7fcd-8324-fd4aa1007831'),
	(71, '01a2c44e-f5e1-7fce-9bba-549d73614b5b'),
	(72, '01a2c44e-f5e1-7fcf-8a33-0df46052609a'),
	(73, '01a2c44e-f5e1-7fd0-b58c-2adf11f72809'),
	(74, '01a2c44e-f5e1-7fd1-961d-f8f7b1e90940'),
	(75, '01a2c44e-f5e1-7fd2-951b-c71bfc14decc'),
	(76, '01a2c44e-f5e1-7fd3-89e9-0e487c08d92f'),
	(77, '01a2c44e-f5e1-7fd4-a10b-9e9de834ea72'),
	(78, '01a2c44e-f5e1-7fd5-be1a-c1cc61dc291a'),
	(79, '01a2c44e-f5e1-7fd6-80e2-761c8ac32f98'),
	(80, '01a2c44e-f5e1-7fd7-a69f-8bdd59662064'),
	(81, '01a2c44e-f5e1-7fd8-b6fc-7e0fe54f9f95'),
	(82, '01a2c44e-f5e1-7fd9-9ddf-ad437321f3a5'),
	(83, '01a2c44e-f5e1-7fda-9b11-e94365a83b4f'),
	(84, '01a2c44e-f5e1-7fdb-b6a1-0d2fa39ff813'),
	(85, '01a2c44e-f5e1-7fdc-a596-d3a2edf25e29'),
	(86, '01a2c44e-f5e1-7fdd-90ff-043f5a7f5c4e'),
	(87, '01a2c44e-f5e1-7fde-b410-816c5d7268bc'),
	(88, '01a2c44e-f5e1-7fdf-b7fd-abf0797a8a42'),
	(89, '01a2c44e-f5e1-7fe0-8151-94f8135a5205'),
	(90, '01a2c44e-f5e1-7fe1-a727-3d4d7df1f1f1'),
	(91, '01a2c44e-f5e1-7fe2-b295-ed7693cba74e'),
	(92, '01a2c44e-f5e1-7fe3-86e7-ef8e89575838'),
	(93, '01a2c44e-f5e1-7fe4-be23-3f6caff08497'),
	(94, '01a2c44e-f5e1-7fe5-8f6a-5a3913975e5d'),
	(95, '01a2c44e-f5e1-7fe6-8477-b4b67252cb3d'),
	(96, '01a2c44e-f5e1-7fe7-aab4-9b8fce1b6039'),
	(97, '01a2c44e-f5e1-7fe8-9c1a-614b143d57fe'),
	(98, '01a2c44e-f5e1-7fe9-9573-e2a97fc2e023'),
	(99, '01a2c44e-f5e1-7fea-98fe-6ea8b901f553'),
	(100, '01a2c44e-f5e1-7feb-b780-bda35a8bfda0'),
	(101, '01a2c44e-f5e1-7fec-9aa1-9c248ca82026'),
	(102, '01a2c44e-f5e1-7fed-934c-27117ff4f317'),
	(103, '01a2c44e-f5e1-7fee-bce3-0fc201a75273'),
	(104, '01a2c44e-f5e1-7fef-a877-23ce9566783b'),
	(105, '01a2c44e-f5e1-7ff0-bca9-0e947938c102'),
	(106, '01a2c44e-f5e1-7ff1-a706-7030271138a8'),
	(107, '01a2c44e-f5e1-7ff2-a6e6-dfd72476b5cb'),
	(108, '01a2c44e-f5e1-7ff3-9857-d04fec1cbfde'),
	(109, '01a2c44e-f5e1-7ff4-8f71-da11fad1ff90'),
	(110, '01a2c44e-f5e1-7ff5-ba2c-c9397ecbed8b'),
	(111, '01a2c44e-f5e1-7ff6-8a1f-a35a8e8e5918'),
	(112, '01a2c44e-f5e1-7ff7-b65d-7af539fb3c34'),
	(113, '01a2c44e-f5e1-7ff8-9392-8bf8f79b2cd8'),
	(114, '01a2c44e-f5e1-7ff9-b909-8ae36b24f81f'),
	(115, '01a2c44e-f5e1-7ffa-9d78-aecffc2e4fb7'),
	(116, '01a2c44e-f5e1-7ffb-9f34-95083361e8bb'),
	(117, '01a2c44e-f5e1-7ffc-8cec-8dff2ca14631'),
	(118, '01a2c44e-f5e1-7ffd-8a1a-77059daf45fc'),
	(119, '01a2c44e-f5e1-7ffe-9a48-e408573caf59'),
	(120, '01a2c44e-f5e1-7fff-8836-33c77f9f3804'),
	(121, '01a2c44e-f62a-7001-8f57-0dec8c803fd1');
INSERT INTO public.keywright_changes VALUES
	(1, 'rekey users to uuidv7', 'unfinished', '{"format":1,"signature":"online _new [[\"kind\",\"rekey\"],[\"tables\",[\"users\"]],[\"to\",[\"uuidv7\",{\"valueType\":\"string\",\"column\":{\"kind\":\"uuid\"},\"source\":{\"kind\":\"local\"}}]]]","plan":{"kind":"rekey","title":"rekey users to uuidv7","dialect":"postgres","steps":[{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Creates the schema keywright_online, for work tables and functions.","sql":["do $$ begin\n  if exists (select 1 from \"users\" as t join keywright_key_maps as m on m.map = ''rekey:users'' and m.external_id = (t.\"id\"::text collate \"C\") where m.internal_key <> m.external_id) then\n    raise exception using message = ''Keywright: a key of users is in the key map rekey:users as the old key of another row. Delete that mapping first.'';\n  end if;\nend $$","create schema keywright_online","delete from \"keywright_layouts\" where name = ''users.id_new''"],"lock":"none"},{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Starts a counter for new keys.","sql":["create sequence keywright_online.counter_1 increment 1","create or replace function keywright_online.next_of_counter_1() returns bigint language plpgsql security definer\nset search_path = pg_catalog, public, pg_temp as $$ \ndeclare\n  drawn bigint;\nbegin\n  perform pg_advisory_xact_lock(1801812343, ''keywright_online.counter_1''::regclass::integer);\n  select setval(''keywright_online.counter_1'', last_value + 1 * is_called::integer) into drawn from keywright_online.counter_1;\n  raise sqlstate ''KW001'';\nexception when sqlstate ''KW001'' then\n  return drawn;\nend\n $$"],"lock":"none"},{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Gives each row of users its new key, in a work table.","sql":["create table keywright_online.map_1 (key_1 integer, new_key uuid)","insert into keywright_online.map_1\nselect key_1, ((lpad(to_hex(((((slot) / 4096)) / 65536)), 8, ''0'') || ''-'' || lpad(to_hex(((slot) / 4096) % 65536), 4, ''0'') || ''-7'' || lpad(to_hex((slot % 4096)), 3, ''0'') || substr(gen_random_uuid()::text, 19)))::uuid\nfrom (\n  select t.\"id\" as key_1, ((((select cast(floor(extract(epoch from clock_timestamp()) * 1000) as bigint)))::bigint - 0) / 1) * 4096 - (select count(*) from \"users\" as t) + (row_number() over (order by t.\"id\"))::bigint - 1 as slot from \"users\" as t\n) as slots","alter table keywright_online.map_1 add unique (key_1), add primary key (new_key)","analyze keywright_online.map_1","create or replace function keywright_online.remember_1(integer, uuid) returns boolean language plpgsql security definer\nset search_path = pg_catalog, public, pg_temp as $$ \nbegin\n  insert into keywright_online.map_1 values ($1, $2) on conflict do nothing;\n  if not found then return false; end if;\n  insert into keywright_key_maps (map, external_id, internal_key, origin)\nselect ''rekey:users'', ($1::text collate \"C\"), ($2::text collate \"C\"), 1 where ($1::text collate \"C\") <> ($2::text collate \"C\") on conflict do nothing;\n  return true;\nend\n $$","create or replace function keywright_online.to_new_1(integer) returns uuid language plpgsql security definer\nset search_path = pg_catalog, public, pg_temp set enable_seqscan = off set jit = off as $$ \ndeclare\n  made uuid;\nbegin\n  for attempt in 1..10000 loop\n    if $1 is null then return null; end if;\n    select new_key into made from keywright_online.map_1 where key_1 = $1;\n    if found then return made; end if;\n    made := (select ((lpad(to_hex(((tick) / 65536)), 8, ''0'') || ''-'' || lpad(to_hex(tick % 65536), 4, ''0'') || ''-7'' || lpad(to_hex(counter), 3, ''0'') || substr(gen_random_uuid()::text, 19)))::uuid from (select ((cast(floor(extract(epoch from clock_timestamp()) * 1000) as bigint) - 0) / 1) as tick, keywright_online.next_of_counter_1() % 4096 as counter, 0 as noise) as parts);\n    if keywright_online.remember_1($1, made) then return made; end if;\n  end loop;\n  raise exception using errcode = ''unique_violation'', message = ''Keywright found no free key for users.id.'';\nend\n $$","create or replace function keywright_online.to_old_1(uuid) returns integer language plpgsql security definer\nset search_path = pg_catalog, public, pg_temp set enable_seqscan = off set jit = off as $$ \ndeclare\n  made integer;\nbegin\n  for attempt in 1..10000 loop\n    if $1 is null then return null; end if;\n    select key_1 into made from keywright_online.map_1 where new_key = $1;\n    if found then return made; end if;\n    made := nextval(''users_id_seq''::regclass);\n    if keywright_online.remember_1(made, $1) then return made; end if;\n  end loop;\n  raise exception using errcode = ''unique_violation'', message = ''Keywright found no free key for users.id.'';\nend\n $$","create or replace function keywright_online.reconcile_1(integer, uuid, boolean) returns integer language plpgsql security definer\nset search_path = pg_catalog, public, pg_temp set enable_seqscan = off set jit = off as $$ \ndeclare\n  known integer;\nbegin\n  if $1 is null and $2 is null then return null; end if;\n  if $1 is not null and $2 is not null then\n    if keywright_online.remember_1($1, $2) then return $1; end if;\n    select key_1 into known from keywright_online.map_1 where new_key = $2;\n    if known = $1 or ($3 and found and not exists (select from keywright_online.map_1 where key_1 = $1)) then return known; end if;\n  end if;\n  raise exception using errcode = ''check_violation'', message = format(''Keywright: the old key %s and the new key %s are not those of one row of %s. Write only one of the two columns.'', $1, $2, ''users'');\nend\n $$"],"lock":"none"},{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Starts to give the new rows of users their new keys.","sql":["create or replace function keywright_online.fill_1() returns trigger language plpgsql security definer\nset search_path = pg_catalog, public, pg_temp as $$ \n#variable_conflict use_column\nbegin\n  if tg_op = ''INSERT'' or new.\"id\" is distinct from old.\"id\" then perform keywright_online.to_new_1(new.\"id\"::integer); end if;\n  return new;\nend\n $$","create or replace trigger \"~keywright_online\" before insert or update on \"users\" for each row when (current_setting(''keywright.backfilling'', true) is distinct from ''on'') execute function keywright_online.fill_1()","alter table \"users\" enable always trigger \"~keywright_online\""],"lock":"share row exclusive, briefly","locks":{"mode":"share row exclusive","tables":["\"users\""]}},{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Does the same for the rows of users that came in between.","sql":["select count(keywright_online.to_new_1(old_key::integer)) from (select t.\"id\" as old_key from \"users\" as t\n  where not exists (select from keywright_online.map_1 as m where m.key_1 = t.\"id\") order by 1) as missed"],"lock":"row locks"},{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Adds id_new to users.","sql":["alter table \"users\" add column \"id_new\" uuid","alter table \"users\" alter column \"id_new\" set (pg_attver=54481272)"],"lock":"access exclusive, briefly","locks":{"mode":"access exclusive","tables":["\"users\""]},"undo":["alter table \"users\" drop column if exists \"id_new\""]},{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Adds user_id_new to orders.","sql":["alter table \"orders\" add column \"user_id_new\" uuid","alter table \"orders\" alter column \"user_id_new\" set (pg_attver=54493864)"],"lock":"access exclusive, briefly","locks":{"mode":"access exclusive","tables":["\"orders\""]},"undo":["alter table \"orders\" drop column if exists \"user_id_new\""]},{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Keeps both shapes of users in step, with a trigger.","sql":["create or replace function keywright_online.fill_1() returns trigger language plpgsql security definer\nset search_path = pg_catalog, public, pg_temp as $$ \n#variable_conflict use_column\nbegin\n  if tg_op = ''INSERT'' then\n    if new.\"id_new\" is null then new.\"id_new\" := keywright_online.to_new_1(new.\"id\"::integer);\n    elsif new.\"id\" is null then new.\"id\" := keywright_online.to_old_1(new.\"id_new\"::uuid);\n    else new.\"id\" := keywright_online.reconcile_1(new.\"id\"::integer, new.\"id_new\"::uuid, true);\n    end if;\n  elsif new.\"id_new\" is distinct from old.\"id_new\" then\n    if new.\"id\" is distinct from old.\"id\" then new.\"id\" := keywright_online.reconcile_1(new.\"id\"::integer, new.\"id_new\"::uuid, false);\n    else new.\"id\" := keywright_online.to_old_1(new.\"id_new\"::uuid);\n    end if;\n  elsif new.\"id_new\" is null or new.\"id\" is distinct from old.\"id\" then new.\"id_new\" := keywright_online.to_new_1(new.\"id\"::integer);\n  end if;\n  return new;\nend\n $$","create or replace trigger \"~keywright_online\" before insert or update on \"users\" for each row when (current_setting(''keywright.backfilling'', true) is distinct from ''on'') execute function keywright_online.fill_1()","alter table \"users\" enable always trigger \"~keywright_online\""],"lock":"share row exclusive, briefly","locks":{"mode":"share row exclusive","tables":["\"users\""]}},{"phase":"expand","action":{"kind":"transaction"},"kind":"schema","reason":"Keeps both shapes of orders in step, with a trigger.","sql":["create or replace function keywright_online.fill_2() returns trigger language plpgsql security definer\nset search_path = pg_catalog, public, pg_temp as $$ \n#variable_conflict use_column\nbegin\n  if tg_op = ''INSERT'' then\n    if new.\"user_id_new\" is null then new.\"user_id_new\" := keywright_online.to_new_1(new.\"user_id\"::integer);\n    elsif new.\"user_id\" is null then new.\"user_id\" := keywright_online.to_old_1(new.\"user_id_new\"::uuid);\n    else new.\"user_id\" := keywright_online.reconcile_1(new.\"user_id\"::integer, new.\"user_id_new\"::uuid, false);\n    end if;\n  elsif new.\"user_id_new\" is distinct from old.\"user_id_new\" then\n    if new.\"user_id\" is distinct from old.\"user_id\" then new.\"user_id\" := keywright_online.reconcile_1(new.\"user_id\"::integer, new.\"user_id_new\"::uuid, false);\n    else new.\"user_id\" := keywright_online.to_old_1(new.\"user_id_new\"::uuid);\n    end if;\n  elsif new.\"user_id_new\" is null or new.\"user_id\" is distinct from old.\"user_id\" then new.\"user_id_new\" := keywright_online.to_new_1(new.\"user_id\"::integer);\n  end if;\n  return new;\nend\n $$","create or replace trigger \"~keywright_online\" before insert or update on \"orders\" for each row when (current_setting(''keywright.backfilling'', true) is distinct from ''on'') execute function keywright_online.fill_2()","alter table \"orders\" enable always trigger \"~keywright_online\""],"lock":"share row exclusive, briefly","locks":{"mode":"share row exclusive","tables":["\"orders\""]}},{"phase":"backfill","action":{"kind":"batches","source":"\"users\"","mutesTriggers":false},"kind":"data","reason":"Fills users.id_new, in batches.","sql":["update \"users\" as t set \"id_new\" = coalesce(t.\"id_new\", coalesce((select m.new_key from keywright_online.map_1 as m where m.key_1 = t.\"id\"), keywright_online.to_new_1(t.\"id\"::integer)))\nwhere ((t.\"id_new\" is null and t.\"id\" is not null))"],"lock":"row locks","table":{"name":"users"},"rewrites":true,"rows":120},{"phase":"backfill","action":{"kind":"batches","source":"\"orders\"","mutesTriggers":false},"kind":"data","reason":"Fills orders.user_id_new, in batches.","sql":["update \"orders\" as t set \"user_id_new\" = coalesce(t.\"user_id_new\", coalesce((select m.new_key from keywright_online.map_1 as m where m.key_1 = t.\"user_id\"), keywright_online.to_new_1(t.\"user_id\"::integer)))\nwhere ((t.\"user_id_new\" is null and t.\"user_id\" is not null))"],"lock":"row locks","table":{"name":"orders"},"rewrites":true,"rows":15},{"phase":"backfill","action":{"kind":"batches","source":"keywright_online.map_1","mutesTriggers":false},"kind":"schema","reason":"Keeps the old keys of users in the key map rekey:users.","sql":["insert into keywright_key_maps (map, external_id, internal_key, origin)\nselect ''rekey:users'', (t.key_1::text collate \"C\"), (t.new_key::text collate \"C\"), 1 from keywright_online.map_1 as t where (t.key_1::text collate \"C\") <> (t.new_key::text collate \"C\") and not exists (select from keywright_key_maps as k where k.map = ''rekey:users'' and k.external_id = (t.key_1::text collate \"C\") offset 0)"],"lock":"row locks"},{"phase":"validate","action":{"kind":"transaction"},"kind":"schema","reason":"Gathers statistics on the new columns of users.","sql":["analyze \"users\" (\"id_new\")"],"lock":"share update exclusive"},{"phase":"validate","action":{"kind":"transaction"},"kind":"schema","reason":"Gathers statistics on the new columns of orders.","sql":["analyze \"orders\" (\"user_id_new\")"],"lock":"share update exclusive"},{"phase":"validate","action":{"kind":"transaction"},"kind":"schema","reason":"Holds further writes to users to the ban on nulls.","sql":["alter table \"users\" add constraint \"keywright_online_2_not_null\" check (\"id_new\" is not null) not valid"],"lock":"access exclusive, briefly","locks":{"mode":"access exclusive","tables":["\"users\""]}},{"phase":"validate","action":{"kind":"transaction"},"kind":"schema","reason":"Checks every row of users against the ban on nulls.","sql":["alter table \"users\" validate constraint \"keywright_online_2_not_null\""],"lock":"share update exclusive"},{"phase":"validate","action":{"kind":"transaction"},"kind":"schema","reason":"Holds further writes to orders to the ban on nulls.","sql":["alter table \"orders\" add constraint \"keywright_online_3_not_null\" check (\"user_id_new\" is not null) not valid"],"lock":"access exclusive, briefly","locks":{"mode":"access exclusive","tables":["\"orders\""]}},{"phase":"validate","action":{"kind":"transaction"},"kind":"schema","reason":"Checks every row of orders against the ban on nulls.","sql":["alter table \"orders\" validate constraint \"keywright_online_3_not_null\""],"lock":"share update exclusive"},{"phase":"validate","action":{"kind":"index","index":"\"keywright_online_1_users_pkey\""},"kind":"schema","reason":"Builds the index that will be users_pkey of users.","sql":["create unique index concurrently \"keywright_online_1_users_pkey\" on \"users\" USING btree (\"id_new\")"],"lock":"share update exclusive"},{"phase":"validate","action":{"kind":"transaction"},"kind":"schema","reason":"Holds further writes to orders to a copy of the foreign key orders_user.","sql":["alter table \"orders\" add CONSTRAINT \"keywright_online_4_orders_user\" FOREIGN KEY (\"user_id_new\") REFERENCES \"users\" (\"id_new\") ON DELETE CASCADE ON UPDATE NO ACTION not valid"],"lock":"share row exclusive, briefly","locks":{"mode":"share row exclusive","tables":["\"users\"","\"orders\""]}},{"phase":"validate","action":{"kind":"transaction"},"kind":"schema","reason":"Checks every row of orders against the copy of orders_user.","sql":["alter table \"orders\" validate constraint \"keywright_online_4_orders_user\""],"lock":"share update exclusive"},{"phase":"validate","action":{"kind":"verify"},"kind":"guard","reason":"Checks that both shapes agree in every row of users.","sql":["select count(*) from \"users\" as t where (t.\"id_new\" is distinct from (select m.new_key from keywright_online.map_1 as m where m.key_1 = t.\"id\") or (t.\"id_new\" is null) <> (t.\"id\" is null))"],"lock":"none","table":{"name":"users"}},{"phase":"validate","action":{"kind":"verify"},"kind":"guard","reason":"Checks that both shapes agree in every row of orders.","sql":["select count(*) from \"orders\" as t where (t.\"user_id_new\" is distinct from (select m.new_key from keywright_online.map_1 as m where m.key_1 = t.\"user_id\") or (t.\"user_id_new\" is null) <> (t.\"user_id\" is null))"],"lock":"none","table":{"name":"orders"}},{"phase":"cut-over","action":{"kind":"verify"},"kind":"guard","reason":"Checks that both shapes agree in every row of users.","sql":["select count(*) from \"users\" as t where (t.\"id_new\" is distinct from (select m.new_key from keywright_online.map_1 as m where m.key_1 = t.\"id\") or (t.\"id_new\" is null) <> (t.\"id\" is null))"],"lock":"none","table":{"name":"users"}},{"phase":"cut-over","action":{"kind":"verify"},"kind":"guard","reason":"Checks that both shapes agree in every row of orders.","sql":["select count(*) from \"orders\" as t where (t.\"user_id_new\" is distinct from (select m.new_key from keywright_online.map_1 as m where m.key_1 = t.\"user_id\") or (t.\"user_id_new\" is null) <> (t.\"user_id\" is null))"],"lock":"none","table":{"name":"orders"}},{"phase":"cut-over","action":{"kind":"cut-over","restoreAt":31},"kind":"schema","reason":"Cuts over: drops the triggers, and puts the new shape in the place of the old.","sql":["do $$ begin\n  if exists (select where (select concat(pg_get_indexdef(indexrelid), case when not indimmediate then '' deferrable'' end)\n      from pg_index where indexrelid = to_regclass(''\"users_pkey\"'')) is distinct from ''CREATE UNIQUE INDEX users_pkey ON public.users USING btree (id)'') then\n    raise exception using message = ''Keywright: the index users_pkey of users was changed after this change began, and the cut-over would undo that. Put it back as it was: CREATE UNIQUE INDEX users_pkey ON public.users USING btree (id).'';\n  end if;\nend $$","do $$ begin\n  if exists (select from pg_index where indexrelid = to_regclass(''\"users_pkey\"'') and indisreplident <> false) then\n    raise exception using message = ''Keywright: the replica identity of users was changed after this change began, and the cut-over would undo that. Put it back, and change it after the cut-over: it was not the index users_pkey.'';\n  end if;\nend $$","do $$ begin\n  if exists (select from (select (select pg_get_constraintdef(oid) from pg_constraint where conrelid = ''\"orders\"''::regclass and conname = ''orders_user'') as original, replace(replace((select pg_get_constraintdef(oid) from pg_constraint where conrelid = ''\"orders\"''::regclass and conname = ''keywright_online_4_orders_user''), quote_ident(''keywright_online_4_orders_user''), quote_ident(''orders_user'')), quote_ident(''user_id_new''), quote_ident(''user_id'')) as copied) as both_now\n    where (original is null) <> (copied is null) or original not in (copied, ''FOREIGN KEY (user_id) REFERENCES users(id) ON DELETE CASCADE'')) then\n    raise exception using message = ''Keywright: the constraint orders_user of orders was changed after this change began, and the cut-over would undo that. Put it back as it was: FOREIGN KEY (user_id) REFERENCES users(id) ON DELETE CASCADE. Or drop both it and its copy keywright_online_4_orders_user, and make it again after the cut-over.'';\n  end if;\nend $$","do $$ begin\n  if exists (select from pg_attribute a left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum\n    where a.attrelid = ''\"users\"''::regclass and a.attname = ''id'' and concat(format_type(a.atttypid, a.atttypmod),\n      case when a.attnotnull then '' not null'' end, '' default '' || pg_get_expr(d.adbin, d.adrelid)) <> ''integer not null default nextval(''''users_id_seq''''::regclass)'') then\n    raise exception using message = ''Keywright: users.id was changed after this change began, and the cut-over would undo that. Put it back as it was, and change it after the cut-over: integer not null default nextval(''''users_id_seq''''::regclass).'';\n  end if;\nend $$","do $$ begin\n  if exists (select where array(select distinct (g.grantee, g.privilege_type, g.is_grantable)::text\n      from pg_attribute a, aclexplode(a.attacl) g where a.attrelid = ''\"users\"''::regclass and a.attname = ''id'' order by 1) <> array(select distinct (g.grantee, g.privilege_type, g.is_grantable)::text\n      from pg_attribute a, aclexplode(a.attacl) g where a.attrelid = ''\"users\"''::regclass and a.attname = ''id_new'' order by 1)) then\n    raise exception using message = ''Keywright: a grant on users.id was changed after this change began, and the cut-over would undo that. Give it and id_new the same grants.'';\n  end if;\nend $$","do $$ begin\n  if exists (select from pg_attribute a left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum\n    where a.attrelid = ''\"orders\"''::regclass and a.attname = ''user_id'' and concat(format_type(a.atttypid, a.atttypmod),\n      case when a.attnotnull then '' not null'' end, '' default '' || pg_get_expr(d.adbin, d.adrelid)) <> ''integer not null'') then\n    raise exception using message = ''Keywright: orders.user_id was changed after this change began, and the cut-over would undo that. Put it back as it was, and change it after the cut-over: integer not null.'';\n  end if;\nend $$","do $$ begin\n  if exists (select where array(select distinct (g.grantee, g.privilege_type, g.is_grantable)::text\n      from pg_attribute a, aclexplode(a.attacl) g where a.attrelid = ''\"orders\"''::regclass and a.attname = ''user_id'' order by 1) <> array(select distinct (g.grantee, g.privilege_type, g.is_grantable)::text\n      from pg_attribute a, aclexplode(a.attacl) g where a.attrelid = ''\"orders\"''::regclass and a.attname = ''user_id_new'' order by 1)) then\n    raise exception using message = ''Keywright: a grant on orders.user_id was changed after this change began, and the cut-over would undo that. Give it and user_id_new the same grants.'';\n  end if;\nend $$","drop trigger if exists \"!keywright_online\" on \"users\"","drop trigger if exists \"~keywright_online\" on \"users\"","drop trigger if exists \"!keywright_online\" on \"orders\"","drop trigger if exists \"~keywright_online\" on \"orders\"","alter table \"orders\" drop constraint if exists \"orders_user\"","alter table \"users\" drop constraint if exists \"users_pkey\"","alter table \"users\" alter column \"id_new\" set not null","alter table \"users\" alter column \"id\" drop default","drop sequence \"users_id_seq\"","alter sequence if exists users_id_seq owned by \"users\".\"id_new\"","alter table \"users\" alter column \"id\" drop not null","do $$ declare\n  strays text := (select string_agg(distinct pg_describe_object(d.classid, d.objid, d.objsubid), '', '')\n    from pg_depend d join pg_attribute a on a.attrelid = d.refobjid and a.attnum = d.refobjsubid\n    where d.refclassid = ''pg_class''::regclass and d.refobjid = ''\"users\"''::regclass\n      and a.attname = ''id'' and not exists (select from pg_class c\n        where d.classid = ''pg_class''::regclass and c.oid = d.objid and starts_with(c.relname, ''keywright_online_old_'')));\nbegin\n  if strays is not null then\n    raise exception using message = format(''Keywright: %s came after this change began, and would be lost with %s. Drop it, and make it again after the cut-over.'', strays, ''users.id'');\n  end if;\nend $$","alter table \"users\" rename column \"id\" to \"keywright_online_old_id\"","alter table \"users\" rename column \"id_new\" to \"id\"","alter table \"orders\" alter column \"user_id_new\" set not null","alter table \"orders\" alter column \"user_id\" drop not null","do $$ declare\n  strays text := (select string_agg(distinct pg_describe_object(d.classid, d.objid, d.objsubid), '', '')\n    from pg_depend d join pg_attribute a on a.attrelid = d.refobjid and a.attnum = d.refobjsubid\n    where d.refclassid = ''pg_class''::regclass and d.refobjid = ''\"orders\"''::regclass\n      and a.attname = ''user_id'' and not exists (select from pg_class c\n        where d.classid = ''pg_class''::regclass and c.oid = d.objid and starts_with(c.relname, ''keywright_online_old_'')));\nbegin\n  if strays is not null then\n    raise exception using message = format(''Keywright: %s came after this change began, and would be lost with %s. Drop it, and make it again after the cut-over.'', strays, ''orders.user_id'');\n  end if;\nend $$","alter table \"orders\" rename column \"user_id\" to \"keywright_online_old_user_id\"","alter table \"orders\" rename column \"user_id_new\" to \"user_id\"","alter table \"users\" add constraint \"users_pkey\" primary key using index \"keywright_online_1_users_pkey\"","alter table \"users\" drop constraint if exists \"keywright_online_2_not_null\"","alter table \"orders\" drop constraint if exists \"keywright_online_3_not_null\"","do $k$ begin if (select pg_get_constraintdef(oid) from pg_constraint where conrelid = ''\"orders\"''::regclass and conname = ''keywright_online_4_orders_user'') is not null then\n  execute $$ alter table \"orders\" rename constraint \"keywright_online_4_orders_user\" to \"orders_user\" $$;\nend if; end $k$","revoke all on schema keywright_online from public","alter table \"users\" rename column \"id\" to \"id_new\"","alter table \"orders\" rename column \"user_id\" to \"user_id_new\""],"lock":"access exclusive, briefly","locks":{"mode":"access exclusive","tables":["\"users\"","\"orders\""]}},{"phase":"cleanup","action":{"kind":"transaction"},"kind":"schema","reason":"Has open connections compile anew the PL/pgSQL routines that use these tables. They stay as they are.","sql":["do $$ declare\n  statement text;\nbegin\n  for statement in\n    select format(''alter routine %s security %s'', p.oid::regprocedure, case when p.prosecdef then ''definer'' else ''invoker'' end)\n    from pg_proc p join pg_language l on l.oid = p.prolang and l.lanname = ''plpgsql''\n    where not pg_is_other_temp_schema(p.pronamespace)\n      and not exists (select from pg_depend where classid = ''pg_proc''::regclass and objid = p.oid and deptype = ''e'')\n      and exists (select from pg_class c where c.oid in (''\"users\"''::regclass, ''\"orders\"''::regclass) and (strpos(lower(p.prosrc), lower(c.relname)) > 0\n        or p.oid in (select tgfoid from pg_trigger where tgrelid = c.oid)))\n  loop\n    begin\n      execute statement;\n    exception when insufficient_privilege then\n      raise warning ''Keywright: reconnect the application, as this was not allowed: %'', statement;\n    end;\n  end loop;\nend $$"],"lock":"none"},{"phase":"cleanup","action":{"kind":"transaction"},"kind":"schema","reason":"Drops the old columns of users.","sql":["alter table \"users\" drop column if exists \"keywright_online_old_id\""],"lock":"access exclusive, briefly","locks":{"mode":"access exclusive","tables":["\"users\""]}},{"phase":"cleanup","action":{"kind":"transaction"},"kind":"schema","reason":"Drops the old columns of orders.","sql":["alter table \"orders\" drop column if exists \"keywright_online_old_user_id\""],"lock":"access exclusive, briefly","locks":{"mode":"access exclusive","tables":["\"orders\""]}},{"phase":"cleanup","action":{"kind":"transaction"},"kind":"schema","reason":"Leads any earlier keys in rekey:users on to the new ones.","sql":["set local enable_nestloop = off","delete from keywright_key_maps as k where k.map = ''rekey:users'' and not exists (select from keywright_online.map_1 as o where (o.key_1::text collate \"C\") = k.external_id and (o.new_key::text collate \"C\") = k.internal_key) and not exists (select from keywright_online.map_1 as w where (w.key_1::text collate \"C\") = k.internal_key)","update keywright_key_maps as k set origin = -(origin + 1), internal_key = (w.new_key::text collate \"C\")\nfrom keywright_online.map_1 as w where k.map = ''rekey:users'' and (w.key_1::text collate \"C\") = k.internal_key and not exists (select from keywright_online.map_1 as o where (o.key_1::text collate \"C\") = k.external_id and (o.new_key::text collate \"C\") = k.internal_key)","update keywright_key_maps as k set origin = -origin where k.map = ''rekey:users'' and origin < 0"],"lock":"row locks"},{"phase":"cleanup","action":{"kind":"transaction"},"kind":"schema","reason":"Drops the work tables and functions.","sql":["drop schema if exists keywright_online cascade"],"lock":"none"}],"down":[],"includesSetup":true,"tables":[{"before":{"name":"users","columns":[{"name":"id","type":"integer","nullable":false,"default":"nextval(''users_id_seq''::regclass)","generator":{"kind":"serial","sequence":{"name":"users_id_seq"},"always":false,"owned":true,"options":"increment 1 minvalue 1 start 1 cache 1","grants":[]}},{"name":"name","type":"character varying(20)","nullable":false}],"primaryKey":{"name":"users_pkey","definition":"PRIMARY KEY (id)","columns":["id"],"clustered":false,"replicaIdentity":false},"indexes":[],"foreignKeys":[],"checks":[],"triggers":[],"publications":[]},"after":{"name":"users","columns":[{"name":"id_new","type":"uuid","nullable":false},{"name":"name","type":"character varying(20)","nullable":false}],"primaryKey":{"name":"users_pkey","definition":"PRIMARY KEY (id)","columns":["id_new"],"clustered":false,"replicaIdentity":false},"indexes":[],"foreignKeys":[],"checks":[],"triggers":[],"publications":[]},"roles":{"id_new":"key"}},{"before":{"name":"orders","columns":[{"name":"id","type":"integer","nullable":false,"default":"nextval(''orders_id_seq''::regclass)","generator":{"kind":"serial","sequence":{"name":"orders_id_seq"},"always":false,"owned":true,"options":"increment 1 minvalue 1 start 1 cache 1","grants":[]}},{"name":"user_id","type":"integer","nullable":false},{"name":"item","type":"character varying(20)","nullable":false}],"primaryKey":{"name":"orders_pkey","definition":"PRIMARY KEY (id)","columns":["id"],"clustered":false,"replicaIdentity":false},"indexes":[],"foreignKeys":[{"name":"orders_user","definition":"FOREIGN KEY (user_id) REFERENCES users(id) ON DELETE CASCADE","columns":["user_id"],"target":{"name":"users"},"targetColumns":["id"],"matchFull":false,"onDelete":"cascade","onUpdate":"no action"}],"checks":[],"triggers":[],"publications":[]},"after":{"name":"orders","columns":[{"name":"id","type":"integer","nullable":false,"default":"nextval(''orders_id_seq''::regclass)","generator":{"kind":"serial","sequence":{"name":"orders_id_seq"},"always":false,"owned":true,"options":"increment 1 minvalue 1 start 1 cache 1","grants":[]}},{"name":"user_id_new","type":"uuid","nullable":false},{"name":"item","type":"character varying(20)","nullable":false}],"primaryKey":{"name":"orders_pkey","definition":"PRIMARY KEY (id)","columns":["id"],"clustered":false,"replicaIdentity":false},"indexes":[],"foreignKeys":[{"name":"orders_user","definition":"FOREIGN KEY (user_id) REFERENCES users(id) ON DELETE CASCADE","columns":["user_id_new"],"target":{"name":"users"},"targetColumns":["id_new"],"matchFull":false,"onDelete":"cascade","onUpdate":"no action"}],"checks":[],"triggers":[],"publications":[]},"roles":{"user_id_new":"reference"}}],"links":[{"before":{"table":{"name":"orders"},"columns":["user_id"],"target":{"name":"users"},"targetColumns":["id"]},"after":{"table":{"name":"orders"},"columns":["user_id"],"target":{"name":"users"},"targetColumns":["id"]}}],"tree":[{"table":{"name":"users"},"columns":["id"],"declared":false,"children":[{"table":{"name":"orders"},"columns":["user_id"],"declared":false,"children":[]}]}],"warnings":["Until the cut-over each unique key has two indexes, so two upserts that race for one new key can fail with a unique violation (23505). Retry them."],"notes":["Deploy the new application once apply has returned, and stop the old one before \"keywright finish\".","The old keys of users stay resolvable through the key map \"rekey:users\".","Keys that are held outside these columns stay as they are: in JSON, in caches, in other systems, and in your own key maps.","The new columns keep their own names for good: users.id as id_new, orders.user_id as user_id_new."],"online":{"format":1,"id":"1306e16400b7819a","searchPath":"public","finishAt":23,"unrenamed":[{"before":{"name":"users","columns":[{"name":"id","type":"integer","nullable":false,"default":"nextval(''users_id_seq''::regclass)","generator":{"kind":"serial","sequence":{"name":"users_id_seq"},"always":false,"owned":true,"options":"increment 1 minvalue 1 start 1 cache 1","grants":[]}},{"name":"name","type":"character varying(20)","nullable":false}],"primaryKey":{"name":"users_pkey","definition":"PRIMARY KEY (id)","columns":["id"],"clustered":false,"replicaIdentity":false},"indexes":[],"foreignKeys":[],"checks":[],"triggers":[],"publications":[]},"after":{"name":"users","columns":[{"name":"id","type":"uuid","nullable":false},{"name":"name","type":"character varying(20)","nullable":false}],"primaryKey":{"name":"users_pkey","definition":"PRIMARY KEY (id)","columns":["id"],"clustered":false,"replicaIdentity":false},"indexes":[],"foreignKeys":[],"checks":[],"triggers":[],"publications":[]},"roles":{"id":"key"}},{"before":{"name":"orders","columns":[{"name":"id","type":"integer","nullable":false,"default":"nextval(''orders_id_seq''::regclass)","generator":{"kind":"serial","sequence":{"name":"orders_id_seq"},"always":false,"owned":true,"options":"increment 1 minvalue 1 start 1 cache 1","grants":[]}},{"name":"user_id","type":"integer","nullable":false},{"name":"item","type":"character varying(20)","nullable":false}],"primaryKey":{"name":"orders_pkey","definition":"PRIMARY KEY (id)","columns":["id"],"clustered":false,"replicaIdentity":false},"indexes":[],"foreignKeys":[{"name":"orders_user","definition":"FOREIGN KEY (user_id) REFERENCES users(id) ON DELETE CASCADE","columns":["user_id"],"target":{"name":"users"},"targetColumns":["id"],"matchFull":false,"onDelete":"cascade","onUpdate":"no action"}],"checks":[],"triggers":[],"publications":[]},"after":{"name":"orders","columns":[{"name":"id","type":"integer","nullable":false,"default":"nextval(''orders_id_seq''::regclass)","generator":{"kind":"serial","sequence":{"name":"orders_id_seq"},"always":false,"owned":true,"options":"increment 1 minvalue 1 start 1 cache 1","grants":[]}},{"name":"user_id","type":"uuid","nullable":false},{"name":"item","type":"character varying(20)","nullable":false}],"primaryKey":{"name":"orders_pkey","definition":"PRIMARY KEY (id)","columns":["id"],"clustered":false,"replicaIdentity":false},"indexes":[],"foreignKeys":[{"name":"orders_user","definition":"FOREIGN KEY (user_id) REFERENCES users(id) ON DELETE CASCADE","columns":["user_id"],"target":{"name":"users"},"targetColumns":["id"],"matchFull":false,"onDelete":"cascade","onUpdate":"no action"}],"checks":[],"triggers":[],"publications":[]},"roles":{"user_id":"reference"}}],"formerNames":{"users.id_new":"id","orders.user_id_new":"user_id"},"shadows":[{"table":{"name":"users"},"column":"id","name":"id_new","keepsName":true},{"table":{"name":"orders"},"column":"user_id","name":"user_id_new","keepsName":true}],"abort":[{"phase":"cleanup","action":{"kind":"transaction"},"kind":"schema","reason":"Drops the triggers, and the new columns with their indexes and constraints.","sql":["drop trigger if exists \"!keywright_online\" on \"users\"","drop trigger if exists \"~keywright_online\" on \"users\"","drop trigger if exists \"!keywright_online\" on \"orders\"","drop trigger if exists \"~keywright_online\" on \"orders\"","alter table \"orders\" drop constraint if exists \"keywright_online_4_orders_user\"","alter table \"orders\" drop constraint if exists \"keywright_online_3_not_null\"","alter table \"users\" drop constraint if exists \"keywright_online_2_not_null\"","drop index if exists \"keywright_online_1_users_pkey\""],"lock":"access exclusive, briefly","locks":{"mode":"access exclusive","tables":["\"users\"","\"orders\""]}},{"phase":"cleanup","action":{"kind":"transaction"},"kind":"schema","reason":"Forgets the new keys, and drops the work tables.","sql":["set local enable_nestloop = off","do $$ begin if to_regclass(''keywright_online.map_1'') is not null then delete from keywright_key_maps as k where k.map = ''rekey:users'' and exists (select from keywright_online.map_1 as o where (o.key_1::text collate \"C\") = k.external_id and (o.new_key::text collate \"C\") = k.internal_key); end if; end $$","drop schema if exists keywright_online cascade"],"lock":"row locks"}],"migration":{"steps":[{"kind":"schema","reason":"Makes the whole change under locks, unless \"keywright apply --online\" has made it here.","sql":["do $kk$ declare\n  in_step boolean;\nbegin\n  if to_regclass(''keywright_changes'') is not null then\n    select state = ''done'' or ((progress::json ->> ''step'')::integer >= (record::json #>> ''{plan,online,finishAt}'')::integer\n        and progress::json #>> ''{online,aborting}'' is null)\n      into in_step from keywright_changes where state <> ''aborted'' and record::json #>> ''{plan,online,id}'' = ''1306e16400b7819a'';\n    if in_step then return; end if;\n    if found then raise exception using message = ''Keywright: \"rekey users to uuidv7\" is under way online. Let \"keywright apply\" or \"keywright abort\" end, and migrate again.''; end if;\n  end if;\n  -- Creates those of Keywright''s own tables that are missing.\n  execute $$ create table if not exists \"keywright_format\" (\n  \"version\" bigint not null,\n  primary key (\"version\")\n) $$;\n  execute $$ create table if not exists \"keywright_key_maps\" (\n  \"map\" text collate \"C\" not null,\n  \"external_id\" text collate \"C\" not null,\n  \"internal_key\" text collate \"C\" not null,\n  \"origin\" integer,\n  primary key (\"map\", \"external_id\")\n) $$;\n  execute $$ create unique index if not exists \"keywright_key_maps_by_key\" on \"keywright_key_maps\" (\"internal_key\", \"map\", \"origin\") $$;\n  execute $$ create table if not exists \"keywright_counters\" (\n  \"name\" text collate \"C\" not null,\n  \"next_value\" bigint not null,\n  \"max_value\" bigint,\n  \"partition_size\" bigint,\n  primary key (\"name\")\n) $$;\n  execute $$ create table if not exists \"keywright_nodes\" (\n  \"layout\" text collate \"C\" not null,\n  \"node\" bigint not null,\n  \"reserved_until_ms\" bigint not null,\n  \"fence\" bigint not null,\n  primary key (\"layout\", \"node\")\n) $$;\n  execute $$ create table if not exists \"keywright_layouts\" (\n  \"name\" text collate \"C\" not null,\n  \"layout\" text collate \"C\" not null,\n  primary key (\"name\")\n) $$;\n  execute $$ create table if not exists \"keywright_apps\" (\n  \"id\" bigint not null,\n  \"label\" text collate \"C\" not null,\n  \"issued_at_ms\" bigint not null,\n  \"token\" bigint,\n  primary key (\"id\")\n) $$;\n  execute $$ create table if not exists \"keywright_changes\" (\n  \"id\" integer not null,\n  \"title\" text not null,\n  \"state\" text not null,\n  \"record\" text not null,\n  \"progress\" text not null,\n  \"started_at\" bigint not null,\n  \"finished_at\" bigint,\n  primary key (\"id\")\n) $$;\n  execute $$ create table if not exists \"keywright_offline_receipts\" (\n  \"id\" text collate \"C\" not null,\n  \"request\" text collate \"C\" not null,\n  \"answer\" text not null,\n  \"answered_at_ms\" bigint not null,\n  primary key (\"id\")\n) $$;\n  execute $$ create table if not exists \"keywright_offline_grants\" (\n  \"name\" text collate \"C\" not null,\n  \"range_start\" bigint not null,\n  \"range_end\" bigint not null,\n  \"holder\" text collate \"C\" not null,\n  primary key (\"name\", \"range_start\")\n) $$;\n  execute $$ insert into \"keywright_format\" (version) values (1) on conflict do nothing $$;\n  -- Checks that this migration knows the format of Keywright''s tables.\n  execute $k$ do $$ begin\n  if exists (select 1 from keywright_format where version > 1) then\n    raise exception using message = ''Keywright: the keywright_* tables are of a later release. Generate this migration again with it.'';\n  end if;\nend $$ $k$;\n  -- Locks the tables until the transaction ends. No row policy may hide a row from this change.\n  execute $$ lock table \"users\", \"orders\" in access exclusive mode $$;\n  execute $$ set local row_security = off $$;\n  -- Checks that the same foreign keys refer to users as when this was planned.\n  execute $k$ do $$ begin\n  if exists (select from pg_constraint where confrelid = ''\"users\"''::regclass and conparentid = 0 having count(*) <> 1) then\n    raise exception using message = ''Keywright: other foreign keys refer to users than this migration was made for. Generate it again.'';\n  end if;\nend $$ $k$;\n  -- Checks that the same foreign keys refer to orders as when this was planned.\n  execute $k$ do $$ begin\n  if exists (select from pg_constraint where confrelid = ''\"orders\"''::regclass and conparentid = 0 having count(*) <> 0) then\n    raise exception using message = ''Keywright: other foreign keys refer to orders than this migration was made for. Generate it again.'';\n  end if;\nend $$ $k$;\n  -- Checks that uuidv7 keys can hold the present time.\n  execute $k$ do $$ begin\n  if exists (select 1 as clock from (select 1 as one) as one where ((((select cast(floor(extract(epoch from clock_timestamp()) * 1000) as bigint)))::bigint - 0) / 1) <= (((select count(*) from \"users\" as t)) / 4096) or ((((select cast(floor(extract(epoch from clock_timestamp()) * 1000) as bigint)))::bigint - 0) / 1) + (((select count(*) from \"users\" as t)) / 4096) >= 281474976710655) then\n    raise exception using message = ''Keywright: the database''''s clock lies outside the years that these uuidv7 keys can hold. Check it and the epoch.'';\n  end if;\nend $$ $k$;\n  -- Checks that no key of users was another row''s before an earlier re-key.\n  execute $k$ do $$ begin\n  if exists (select 1 from \"users\" as t join keywright_key_maps as m on m.map = ''rekey:users'' and m.external_id = (t.\"id\"::text collate \"C\") where m.internal_key <> m.external_id) then\n    raise exception using message = ''Keywright: a key of users is in the key map rekey:users as the old key of another row. Delete that mapping first.'';\n  end if;\nend $$ $k$;\n  -- Checks that every orders.user_id finds its row in users.\n  execute $k$ do $$ begin\n  if exists (select (t.\"id\"::text collate \"C\") as \"id\", (t.\"user_id\"::text collate \"C\") as \"user_id\" from \"orders\" as t where t.\"user_id\" is not null and not exists (select 1 from \"users\" as p where p.\"id\" = t.\"user_id\")) then\n    raise exception using message = ''Keywright: orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.'';\n  end if;\nend $$ $k$;\n  -- Makes the uuidv7 keys of users, in a work table.\n  execute $$ create unlogged table keywright_work_1 (key_1 integer not null, new_key uuid not null) $$;\n  execute $$ insert into keywright_work_1 (key_1, new_key)\nselect key_1, ((lpad(to_hex(((((slot) / 4096)) / 65536)), 8, ''0'') || ''-'' || lpad(to_hex(((slot) / 4096) % 65536), 4, ''0'') || ''-7'' || lpad(to_hex((slot % 4096)), 3, ''0'') || substr(gen_random_uuid()::text, 19)))::uuid\nfrom (\n  select t.\"id\" as key_1, ((((select cast(floor(extract(epoch from clock_timestamp()) * 1000) as bigint)))::bigint - 0) / 1) * 4096 - (select count(*) from \"users\" as t) + (row_number() over (order by t.\"id\"))::bigint - 1 as slot from \"users\" as t\n) as slots $$;\n  execute $$ alter table keywright_work_1 add primary key (key_1) $$;\n  execute $$ analyze keywright_work_1 $$;\n  execute $k$ create function keywright_work_1_new_key(integer) returns uuid\nlanguage sql stable strict as $$ select new_key from keywright_work_1 where key_1 = $1 $$ $k$;\n  -- Keeps the old keys of users in the key map rekey:users.\n  execute $$ delete from keywright_key_maps where map = ''rekey:users'' and external_id = internal_key $$;\n  execute $$ delete from keywright_key_maps where map = ''rekey:users'' and not exists (select 1 from keywright_work_1 as w where w.key_1 = (keywright_key_maps.internal_key)::integer) $$;\n  execute $$ update keywright_key_maps set origin = -(origin + 1), internal_key = (select (w.new_key::text collate \"C\") from keywright_work_1 as w where w.key_1 = (keywright_key_maps.internal_key)::integer) where map = ''rekey:users'' $$;\n  execute $$ update keywright_key_maps set origin = -origin where map = ''rekey:users'' and origin < 0 $$;\n  execute $$ insert into keywright_key_maps (map, external_id, internal_key, origin)\nselect ''rekey:users'', (key_1::text collate \"C\"), (new_key::text collate \"C\"), 1 from keywright_work_1 $$;\n  -- Lets users take another bit layout.\n  execute $$ delete from \"keywright_layouts\" where name = ''users.id'' $$;\n  -- Sets the foreign keys of orders aside.\n  execute $$ alter table \"orders\" drop constraint \"orders_user\" $$;\n  -- In users, rewrites id as uuid.\n  execute $$ alter table \"users\" alter column \"id\" drop default $$;\n  execute $$ drop sequence \"users_id_seq\" $$;\n  execute $$ alter table \"users\"\n  alter column \"id\" type uuid using keywright_work_1_new_key(\"id\"::integer) $$;\n  -- In orders, rewrites user_id as uuid.\n  execute $$ alter table \"orders\"\n  alter column \"user_id\" type uuid using keywright_work_1_new_key(\"user_id\"::integer) $$;\n  -- Restores the foreign keys of orders, which checks every link.\n  execute $$ alter table \"orders\" add constraint \"orders_user\" FOREIGN KEY (user_id) REFERENCES users(id) ON DELETE CASCADE $$;\n  -- Has open connections compile anew the PL/pgSQL routines that use these tables. They stay as they are.\n  execute $k$ do $$ declare\n  statement text;\nbegin\n  for statement in\n    select format(''alter routine %s security %s'', p.oid::regprocedure, case when p.prosecdef then ''definer'' else ''invoker'' end)\n    from pg_proc p join pg_language l on l.oid = p.prolang and l.lanname = ''plpgsql''\n    where not pg_is_other_temp_schema(p.pronamespace)\n      and not exists (select from pg_depend where classid = ''pg_proc''::regclass and objid = p.oid and deptype = ''e'')\n      and exists (select from pg_class c where c.oid in (''\"users\"''::regclass, ''\"orders\"''::regclass) and (strpos(lower(p.prosrc), lower(c.relname)) > 0\n        or p.oid in (select tgfoid from pg_trigger where tgrelid = c.oid)))\n  loop\n    begin\n      execute statement;\n    exception when insufficient_privilege then\n      raise warning ''Keywright: reconnect the application, as this was not allowed: %'', statement;\n    end;\n  end loop;\nend $$ $k$;\n  -- Tidies up, and renews the statistics of rewritten tables.\n  execute $$ drop function keywright_work_1_new_key $$;\n  execute $$ drop table keywright_work_1 $$;\n  execute $$ analyze \"users\", \"orders\" $$;\n  execute $$ set local row_security to default $$;\n  -- Gives the new columns their own names.\n  execute $$ alter table \"users\" rename column \"id\" to \"id_new\" $$;\n  execute $$ alter table \"orders\" rename column \"user_id\" to \"user_id_new\" $$;\nend $kk$"],"lock":"access exclusive"}],"down":[{"kind":"schema","reason":"Checks that no change is unfinished.","sql":["do $$ begin\n  if exists (select from keywright_changes where state = ''unfinished'') then\n    raise exception using message = ''Keywright: a change is unfinished. Take it back with \"keywright abort\".'';\n  end if;\nend $$"],"lock":"access exclusive"},{"kind":"schema","reason":"Gives the columns their old names.","sql":["alter table \"orders\" rename column \"user_id_new\" to \"user_id\"","alter table \"users\" rename column \"id_new\" to \"id\""],"lock":"access exclusive"},{"kind":"schema","sql":["lock table \"users\", \"orders\" in access exclusive mode","set local row_security = off"],"reason":"Locks the tables until the transaction ends. No row policy may hide a row from this change.","lock":"access exclusive"},{"kind":"guard","sql":["do $$ begin\n  if exists (select from pg_constraint where confrelid = ''\"users\"''::regclass and conparentid = 0 having count(*) <> 1) then\n    raise exception using message = ''Keywright: other foreign keys refer to users than this migration was made for. Generate it again.'';\n  end if;\nend $$"],"reason":"Checks that the same foreign keys refer to users as when this was planned.","lock":"none","frozen":true},{"kind":"guard","sql":["do $$ begin\n  if exists (select from pg_constraint where confrelid = ''\"orders\"''::regclass and conparentid = 0 having count(*) <> 0) then\n    raise exception using message = ''Keywright: other foreign keys refer to orders than this migration was made for. Generate it again.'';\n  end if;\nend $$"],"reason":"Checks that the same foreign keys refer to orders as when this was planned.","lock":"none","frozen":true},{"kind":"guard","sql":["do $$ begin\n  if exists (select 1 from keywright_format where version > 1) then\n    raise exception using message = ''Keywright: the keywright_* tables are of a later release. Generate this migration again with it.'';\n  end if;\nend $$"],"reason":"Checks that this migration knows the format of Keywright''s tables.","lock":"none","frozen":true},{"kind":"guard","sql":["do $$ begin\n  if exists (select 1 from \"users\" as t where not exists (select 1 from keywright_key_maps where map = ''rekey:users'' and origin = 1) and not exists (select 1 from \"users\" as t where octet_length((t.\"id\"::text collate \"C\")) = 36 and substr((t.\"id\"::text collate \"C\"), 15, 1) = ''7'')) then\n    raise exception using message = ''Keywright: users has not been re-keyed to uuidv7 here. Run the way back only once and after its migration.'';\n  end if;\nend $$"],"reason":"Checks that users was re-keyed.","lock":"none","frozen":true},{"kind":"guard","sql":["do $$ begin\n  if exists (select (t.\"id\"::text collate \"C\") as \"id\", (t.\"user_id\"::text collate \"C\") as \"user_id\" from \"orders\" as t where t.\"user_id\" is not null and not exists (select 1 from \"users\" as p where p.\"id\" = t.\"user_id\")) then\n    raise exception using message = ''Keywright: orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.'';\n  end if;\nend $$"],"reason":"Checks that every orders.user_id finds its row in users.","lock":"none","offenders":{"query":"select (t.\"id\"::text collate \"C\") as \"id\", (t.\"user_id\"::text collate \"C\") as \"user_id\" from \"orders\" as t where t.\"user_id\" is not null and not exists (select 1 from \"users\" as p where p.\"id\" = t.\"user_id\")","problem":"orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first."},"table":{"name":"orders"},"frozen":true},{"kind":"schema","sql":["create unlogged table keywright_work_1 (key_1 uuid not null, new_key integer not null)","insert into keywright_work_1 (key_1, new_key)\nselect t.\"id\", coalesce((m.external_id)::integer, greatest(coalesce(((select max((external_id)::integer) from keywright_key_maps where map = ''rekey:users'' and origin = 1))::bigint, 0), coalesce(((select next_value - 1 from keywright_counters where name = ''users.id''))::bigint, 0), 0) + row_number() over (partition by m.origin order by t.\"id\"))\nfrom \"users\" as t\nleft join keywright_key_maps as m on m.map = ''rekey:users'' and m.internal_key = (t.\"id\"::text collate \"C\") and m.origin = 1","alter table keywright_work_1 add primary key (key_1)","analyze keywright_work_1","create function keywright_work_1_new_key(uuid) returns integer\nlanguage sql stable strict as $$ select new_key from keywright_work_1 where key_1 = $1 $$"],"reason":"Finds the old keys of users, and makes fresh ones for newer rows.","lock":"access exclusive","table":{"name":"users"},"repeatable":true,"frozen":true},{"kind":"data","sql":["delete from keywright_key_maps where map = ''rekey:users'' and origin = 1","delete from keywright_key_maps where map = ''rekey:users'' and not exists (select 1 from keywright_work_1 as w where w.key_1 = (keywright_key_maps.internal_key)::uuid)","update keywright_key_maps set origin = -(origin - 1), internal_key = (select (w.new_key::text collate \"C\") from keywright_work_1 as w where w.key_1 = (keywright_key_maps.internal_key)::uuid) where map = ''rekey:users''","update keywright_key_maps set origin = -origin where map = ''rekey:users'' and origin < 0","update keywright_counters set next_value = (select max(new_key) from keywright_work_1) + 1 where name = ''users.id'' and next_value <= (select max(new_key) from keywright_work_1)"],"reason":"Takes the restored keys out of the key map rekey:users.","lock":"row locks","frozen":true},{"kind":"data","sql":["delete from \"keywright_layouts\" where name = ''users.id''"],"reason":"Lets users take another bit layout.","lock":"row locks","frozen":true},{"kind":"schema","sql":["alter table \"orders\" drop constraint \"orders_user\""],"reason":"Sets the foreign keys of orders aside.","lock":"access exclusive","frozen":true},{"kind":"schema","sql":["alter table \"users\"\n  alter column \"id\" type integer using keywright_work_1_new_key(\"id\"::uuid)","create sequence \"users_id_seq\" as integer increment 1 minvalue 1 start 1 cache 1 owned by \"users\".\"id\"","alter table \"users\" alter column \"id\" set default nextval(''users_id_seq''::regclass)","select setval(''\"users_id_seq\"'', max(\"id\")) from \"users\" having max(\"id\") >= (select last_value from \"users_id_seq\")"],"reason":"In users, rewrites id as integer.","lock":"access exclusive","table":{"name":"users"},"rewrites":true,"frozen":true},{"kind":"schema","sql":["alter table \"orders\"\n  alter column \"user_id\" type integer using keywright_work_1_new_key(\"user_id\"::uuid)"],"reason":"In orders, rewrites user_id as integer.","lock":"access exclusive","table":{"name":"orders"},"rewrites":true,"frozen":true},{"kind":"schema","sql":["alter table \"orders\" add constraint \"orders_user\" FOREIGN KEY (user_id) REFERENCES users(id) ON DELETE CASCADE"],"reason":"Restores the foreign keys of orders, which checks every link.","lock":"access exclusive","frozen":true},{"kind":"data","sql":["delete from keywright_changes where state = ''done'' and title = ''rekey users to uuidv7''"],"reason":"Takes the change out of the journal, so that it can be applied again.","lock":"row locks","frozen":true},{"kind":"schema","reason":"Has open connections compile anew the PL/pgSQL routines that use these tables. They stay as they are.","lock":"none","sql":["do $$ declare\n  statement text;\nbegin\n  for statement in\n    select format(''alter routine %s security %s'', p.oid::regprocedure, case when p.prosecdef then ''definer'' else ''invoker'' end)\n    from pg_proc p join pg_language l on l.oid = p.prolang and l.lanname = ''plpgsql''\n    where not pg_is_other_temp_schema(p.pronamespace)\n      and not exists (select from pg_depend where classid = ''pg_proc''::regclass and objid = p.oid and deptype = ''e'')\n      and exists (select from pg_class c where c.oid in (''\"users\"''::regclass, ''\"orders\"''::regclass) and (strpos(lower(p.prosrc), lower(c.relname)) > 0\n        or p.oid in (select tgfoid from pg_trigger where tgrelid = c.oid)))\n  loop\n    begin\n      execute statement;\n    exception when insufficient_privilege then\n      raise warning ''Keywright: reconnect the application, as this was not allowed: %'', statement;\n    end;\n  end loop;\nend $$"],"frozen":true},{"kind":"schema","sql":["drop function keywright_work_1_new_key","drop table keywright_work_1","analyze \"users\", \"orders\"","set local row_security to default"],"reason":"Tidies up, and renews the statistics of rewritten tables.","lock":"access exclusive"}]}}},"dependents":[]}', '{"step":23,"fingerprints":{},"online":{"backfill":{"done":9,"total":9,"spentMs":3}}}', 1798589838808, NULL);
INSERT INTO public.keywright_format VALUES
	(1);
INSERT INTO public.keywright_key_maps VALUES
	('rekey:users', '1', '01a2c44e-f5e1-7f88-a0dd-030f0783f1c3', 1),
	('rekey:users', '2', '01a2c44e-f5e1-7f89-ab37-4cb7eaa7ff6c', 1),
	('rekey:users', '3', '01a2c44e-f5e1-7f8a-93f9-47265669ba5d', 1),
	('rekey:users', '4', '01a2c44e-f5e1-7f8b-97fb-00e72b8b46bd', 1),
	('rekey:users', '5', '01a2c44e-f5e1-7f8c-9b13-05e3adf6ce7f', 1),
	('rekey:users', '6', '01a2c44e-f5e1-7f8d-ac92-c0f29106c878', 1),
	('rekey:users', '7', '01a2c44e-f5e1-7f8e-9db4-df3a26bc0621', 1),
	('rekey:users', '8', '01a2c44e-f5e1-7f8f-9dab-2dc5db42d85f', 1),
	('rekey:users', '9', '01a2c44e-f5e1-7f90-a70d-a57e8b562ea3', 1),
	('rekey:users', '10', '01a2c44e-f5e1-7f91-8f90-202acf7046e1', 1),
	('rekey:users', '11', '01a2c44e-f5e1-7f92-8e00-85ff31317ee7', 1),
	('rekey:users', '12', '01a2c44e-f5e1-7f93-8d39-82d71f130f52', 1),
	('rekey:users', '13', '01a2c44e-f5e1-7f94-83a4-91fbd9119a5c', 1),
	('rekey:users', '14', '01a2c44e-f5e1-7f95-8263-b0e3f7d87216', 1),
	('rekey:users', '15', '01a2c44e-f5e1-7f96-b920-fcdc5a2eef12', 1),
	('rekey:users', '16', '01a2c44e-f5e1-7f97-a9c7-d121bc975c28', 1),
	('rekey:users', '17', '01a2c44e-f5e1-7f98-987c-3269211b5cf7', 1),
	('rekey:users', '18', '01a2c44e-f5e1-7f99-918a-daa2b5ccc601', 1),
	('rekey:users', '19', '01a2c44e-f5e1-7f9a-bdad-784862c8ee6e', 1),
	('rekey:users', '20', '01a2c44e-f5e1-7f9b-9f98-620e4738de27', 1),
	('rekey:users', '21', '01a2c44e-f5e1-7f9c-aa2b-04a89bf022c7', 1),
	('rekey:users', '22', '01a2c44e-f5e1-7f9d-abe9-24dc739fb90b', 1),
	('rekey:users', '23', '01a2c44e-f5e1-7f9e-9fb7-7949f1c7d549', 1),
	('rekey:users', '24', '01a2c44e-f5e1-7f9f-9dcb-6124dd227ef9', 1),
	('rekey:users', '25', '01a2c44e-f5e1-7fa0-a2bc-e978a3e5296a', 1),
	('rekey:users', '26', '01a2c44e-f5e1-7fa1-a692-27ec9d0b6735', 1),
	('rekey:users', '27', '01a2c44e-f5e1-7fa2-9adf-a3f2b10f9ac2', 1),
	('rekey:users', '28', '01a2c44e-f5e1-7fa3-a9dd-01b17da0612c', 1),
	('rekey:users', '29', '01a2c44e-f5e1-7fa4-8390-dbfc5547a755', 1),
	('rekey:users', '30', '01a2c44e-f5e1-7fa5-9667-63f111492152', 1),
	('rekey:users', '31', '01a2c44e-f5e1-7fa6-a8ce-2eea788b1d9a', 1),
	('rekey:users', '32', '01a2c44e-f5e1-7fa7-a9f8-b04c6d5cde6f', 1),
	('rekey:users', '33', '01a2c44e-f5e1-7fa8-a7a3-b640e33cab4c', 1),
	('rekey:users', '34', '01a2c44e-f5e1-7fa9-b857-fa9274c6f835', 1),
	('rekey:users', '35', '01a2c44e-f5e1-7faa-a7b1-b3c6e99ee8b9', 1),
	('rekey:users', '36', '01a2c44e-f5e1-7fab-84af-ef6808e9fc75', 1),
	('rekey:users', '37', '01a2c44e-f5e1-7fac-a3a3-6cf384e30ec0', 1),
	('rekey:users', '38', '01a2c44e-f5e1-7fad-b319-f1f2996bb08a', 1),
	('rekey:users', '39', '01a2c44e-f5e1-7fae-b849-7e1d71085761', 1),
	('rekey:users', '40', '01a2c44e-f5e1-7faf-b986-62c91fe46535', 1),
	('rekey:users', '41', '01a2c44e-f5e1-7fb0-82b2-cfe5666028f2', 1),
	('rekey:users', '42', '01a2c44e-f5e1-7fb1-a7b9-0c11757da8ba', 1),
	('rekey:users', '43', '01a2c44e-f5e1-7fb2-bd7a-6a64beabf0be', 1),
	('rekey:users', '44', '01a2c44e-f5e1-7fb3-817d-e1e35aa5adce', 1),
	('rekey:users', '45', '01a2c44e-f5e1-7fb4-8e06-59a8e513194e', 1),
	('rekey:users', '46', '01a2c44e-f5e1-7fb5-91aa-f71c7b8613fc', 1),
	('rekey:users', '47', '01a2c44e-f5e1-7fb6-bcc6-3123b883eb66', 1),
	('rekey:users', '48', '01a2c44e-f5e1-7fb7-bae5-be8c2fa582f7', 1),
	('rekey:users', '49', '01a2c44e-f5e1-7fb8-82ca-1f3477a1ebd1', 1),
	('rekey:users', '50', '01a2c44e-f5e1-7fb9-8f75-b3da7e051334', 1),
	('rekey:users', '51', '01a2c44e-f5e1-7fba-93ba-fcc579099995', 1),
	('rekey:users', '52', '01a2c44e-f5e1-7fbb-8e9d-27bcf7a6fdf4', 1),
	('rekey:users', '53', '01a2c44e-f5e1-7fbc-aa1d-a35fa64ca165', 1),
	('rekey:users', '54', '01a2c44e-f5e1-7fbd-a4c0-c496f71fd147', 1),
	('rekey:users', '55', '01a2c44e-f5e1-7fbe-b0d2-05b3e1ed7bd9', 1),
	('rekey:users', '56', '01a2c44e-f5e1-7fbf-867a-084adb91127b', 1),
	('rekey:users', '57', '01a2c44e-f5e1-7fc0-9d06-fc2fd0fbb8c2', 1),
	('rekey:users', '58', '01a2c44e-f5e1-7fc1-84d8-15388fd825bf', 1),
	('rekey:users', '59', '01a2c44e-f5e1-7fc2-88aa-fd8d8467bfd1', 1),
	('rekey:users', '60', '01a2c44e-f5e1-7fc3-a661-7c27b45c4ce4', 1),
	('rekey:users', '61', '01a2c44e-f5e1-7fc4-a775-a80b622a4aeb', 1),
	('rekey:users', '62', '01a2c44e-f5e1-7fc5-93aa-ea52f22adca8', 1),
	('rekey:users', '63', '01a2c44e-f5e1-7fc6-bb86-202673b61e11', 1),
	('rekey:users', '64', '01a2c44e-f5e1-7fc7-8f4b-c23e574e1c5c', 1),
	('rekey:users', '65', '01a2c44e-f5e1-7fc8-ac91-b36ca4923c68', 1),
	('rekey:users', '66', '01a2c44e-f5e1-7fc9-aa0c-8b969e33f030', 1),
	('rekey:users', '67', '01a2c44e-f5e1-7fca-a7d6-5a16f75b53e4', 1),
	('rekey:users', '68', '01a2c44e-f5e1-7fcb-b303-42b1cc8bd2ea', 1),
	('rekey:users', '69', '01a2c44e-f5e1-7fcc-ab66-1152dbc28812', 1),
	('rekey:users', '70', '01a2c44e-f5e1-7fcd-8324-fd4aa1007831', 1),
	('rekey:users', '71', '01a2c44e-f5e1-7fce-9bba-549d73614b5b', 1),
	('rekey:users', '72', '01a2c44e-f5e1-7fcf-8a33-0df46052609a', 1),
	('rekey:users', '73', '01a2c44e-f5e1-7fd0-b58c-2adf11f72809', 1),
	('rekey:users', '74', '01a2c44e-f5e1-7fd1-961d-f8f7b1e90940', 1),
	('rekey:users', '75', '01a2c44e-f5e1-7fd2-951b-c71bfc14decc', 1),
	('rekey:users', '76', '01a2c44e-f5e1-7fd3-89e9-0e487c08d92f', 1),
	('rekey:users', '77', '01a2c44e-f5e1-7fd4-a10b-9e9de834ea72', 1),
	('rekey:users', '78', '01a2c44e-f5e1-7fd5-be1a-c1cc61dc291a', 1),
	('rekey:users', '79', '01a2c44e-f5e1-7fd6-80e2-761c8ac32f98', 1),
	('rekey:users', '80', '01a2c44e-f5e1-7fd7-a69f-8bdd59662064', 1),
	('rekey:users', '81', '01a2c44e-f5e1-7fd8-b6fc-7e0fe54f9f95', 1),
	('rekey:users', '82', '01a2c44e-f5e1-7fd9-9ddf-ad437321f3a5', 1),
	('rekey:users', '83', '01a2c44e-f5e1-7fda-9b11-e94365a83b4f', 1),
	('rekey:users', '84', '01a2c44e-f5e1-7fdb-b6a1-0d2fa39ff813', 1),
	('rekey:users', '85', '01a2c44e-f5e1-7fdc-a596-d3a2edf25e29', 1),
	('rekey:users', '86', '01a2c44e-f5e1-7fdd-90ff-043f5a7f5c4e', 1),
	('rekey:users', '87', '01a2c44e-f5e1-7fde-b410-816c5d7268bc', 1),
	('rekey:users', '88', '01a2c44e-f5e1-7fdf-b7fd-abf0797a8a42', 1),
	('rekey:users', '89', '01a2c44e-f5e1-7fe0-8151-94f8135a5205', 1),
	('rekey:users', '90', '01a2c44e-f5e1-7fe1-a727-3d4d7df1f1f1', 1),
	('rekey:users', '91', '01a2c44e-f5e1-7fe2-b295-ed7693cba74e', 1),
	('rekey:users', '92', '01a2c44e-f5e1-7fe3-86e7-ef8e89575838', 1),
	('rekey:users', '93', '01a2c44e-f5e1-7fe4-be23-3f6caff08497', 1),
	('rekey:users', '94', '01a2c44e-f5e1-7fe5-8f6a-5a3913975e5d', 1),
	('rekey:users', '95', '01a2c44e-f5e1-7fe6-8477-b4b67252cb3d', 1),
	('rekey:users', '96', '01a2c44e-f5e1-7fe7-aab4-9b8fce1b6039', 1),
	('rekey:users', '97', '01a2c44e-f5e1-7fe8-9c1a-614b143d57fe', 1),
	('rekey:users', '98', '01a2c44e-f5e1-7fe9-9573-e2a97fc2e023', 1),
	('rekey:users', '99', '01a2c44e-f5e1-7fea-98fe-6ea8b901f553', 1),
	('rekey:users', '100', '01a2c44e-f5e1-7feb-b780-bda35a8bfda0', 1),
	('rekey:users', '101', '01a2c44e-f5e1-7fec-9aa1-9c248ca82026', 1),
	('rekey:users', '102', '01a2c44e-f5e1-7fed-934c-27117ff4f317', 1),
	('rekey:users', '103', '01a2c44e-f5e1-7fee-bce3-0fc201a75273', 1),
	('rekey:users', '104', '01a2c44e-f5e1-7fef-a877-23ce9566783b', 1),
	('rekey:users', '105', '01a2c44e-f5e1-7ff0-bca9-0e947938c102', 1),
	('rekey:users', '106', '01a2c44e-f5e1-7ff1-a706-7030271138a8', 1),
	('rekey:users', '107', '01a2c44e-f5e1-7ff2-a6e6-dfd72476b5cb', 1),
	('rekey:users', '108', '01a2c44e-f5e1-7ff3-9857-d04fec1cbfde', 1),
	('rekey:users', '109', '01a2c44e-f5e1-7ff4-8f71-da11fad1ff90', 1),
	('rekey:users', '110', '01a2c44e-f5e1-7ff5-ba2c-c9397ecbed8b', 1),
	('rekey:users', '111', '01a2c44e-f5e1-7ff6-8a1f-a35a8e8e5918', 1),
	('rekey:users', '112', '01a2c44e-f5e1-7ff7-b65d-7af539fb3c34', 1),
	('rekey:users', '113', '01a2c44e-f5e1-7ff8-9392-8bf8f79b2cd8', 1),
	('rekey:users', '114', '01a2c44e-f5e1-7ff9-b909-8ae36b24f81f', 1),
	('rekey:users', '115', '01a2c44e-f5e1-7ffa-9d78-aecffc2e4fb7', 1),
	('rekey:users', '116', '01a2c44e-f5e1-7ffb-9f34-95083361e8bb', 1),
	('rekey:users', '117', '01a2c44e-f5e1-7ffc-8cec-8dff2ca14631', 1),
	('rekey:users', '118', '01a2c44e-f5e1-7ffd-8a1a-77059daf45fc', 1),
	('rekey:users', '119', '01a2c44e-f5e1-7ffe-9a48-e408573caf59', 1),
	('rekey:users', '120', '01a2c44e-f5e1-7fff-8836-33c77f9f3804', 1),
	('rekey:users', '121', '01a2c44e-f62a-7001-8f57-0dec8c803fd1', 1);
INSERT INTO public.orders VALUES
	(1, 2, 'relays', '01a2c44e-f5e1-7f89-ab37-4cb7eaa7ff6c'),
	(2, 1, 'gears', '01a2c44e-f5e1-7f88-a0dd-030f0783f1c3'),
	(3, 2, 'tape', '01a2c44e-f5e1-7f89-ab37-4cb7eaa7ff6c'),
	(4, 10, 'for user 10', '01a2c44e-f5e1-7f91-8f90-202acf7046e1'),
	(5, 20, 'for user 20', '01a2c44e-f5e1-7f9b-9f98-620e4738de27'),
	(6, 30, 'for user 30', '01a2c44e-f5e1-7fa5-9667-63f111492152'),
	(7, 40, 'for user 40', '01a2c44e-f5e1-7faf-b986-62c91fe46535'),
	(8, 50, 'for user 50', '01a2c44e-f5e1-7fb9-8f75-b3da7e051334'),
	(9, 60, 'for user 60', '01a2c44e-f5e1-7fc3-a661-7c27b45c4ce4'),
	(10, 70, 'for user 70', '01a2c44e-f5e1-7fcd-8324-fd4aa1007831'),
	(11, 80, 'for user 80', '01a2c44e-f5e1-7fd7-a69f-8bdd59662064'),
	(12, 90, 'for user 90', '01a2c44e-f5e1-7fe1-a727-3d4d7df1f1f1'),
	(13, 100, 'for user 100', '01a2c44e-f5e1-7feb-b780-bda35a8bfda0'),
	(14, 110, 'for user 110', '01a2c44e-f5e1-7ff5-ba2c-c9397ecbed8b'),
	(15, 120, 'for user 120', '01a2c44e-f5e1-7fff-8836-33c77f9f3804'),
	(16, 121, 'for Late', '01a2c44e-f62a-7001-8f57-0dec8c803fd1');
INSERT INTO public.users VALUES
	(1, 'Ada', '01a2c44e-f5e1-7f88-a0dd-030f0783f1c3'),
	(2, 'Grace', '01a2c44e-f5e1-7f89-ab37-4cb7eaa7ff6c'),
	(3, 'user 3', '01a2c44e-f5e1-7f8a-93f9-47265669ba5d'),
	(4, 'user 4', '01a2c44e-f5e1-7f8b-97fb-00e72b8b46bd'),
	(5, 'user 5', '01a2c44e-f5e1-7f8c-9b13-05e3adf6ce7f'),
	(6, 'user 6', '01a2c44e-f5e1-7f8d-ac92-c0f29106c878'),
	(7, 'user 7', '01a2c44e-f5e1-7f8e-9db4-df3a26bc0621'),
	(8, 'user 8', '01a2c44e-f5e1-7f8f-9dab-2dc5db42d85f'),
	(9, 'user 9', '01a2c44e-f5e1-7f90-a70d-a57e8b562ea3'),
	(10, 'user 10', '01a2c44e-f5e1-7f91-8f90-202acf7046e1'),
	(11, 'user 11', '01a2c44e-f5e1-7f92-8e00-85ff31317ee7'),
	(12, 'user 12', '01a2c44e-f5e1-7f93-8d39-82d71f130f52'),
	(13, 'user 13', '01a2c44e-f5e1-7f94-83a4-91fbd9119a5c'),
	(14, 'user 14', '01a2c44e-f5e1-7f95-8263-b0e3f7d87216'),
	(15, 'user 15', '01a2c44e-f5e1-7f96-b920-fcdc5a2eef12'),
	(16, 'user 16', '01a2c44e-f5e1-7f97-a9c7-d121bc975c28'),
	(17, 'user 17', '01a2c44e-f5e1-7f98-987c-3269211b5cf7'),
	(18, 'user 18', '01a2c44e-f5e1-7f99-918a-daa2b5ccc601'),
	(19, 'user 19', '01a2c44e-f5e1-7f9a-bdad-784862c8ee6e'),
	(20, 'user 20', '01a2c44e-f5e1-7f9b-9f98-620e4738de27'),
	(21, 'user 21', '01a2c44e-f5e1-7f9c-aa2b-04a89bf022c7'),
	(22, 'user 22', '01a2c44e-f5e1-7f9d-abe9-24dc739fb90b'),
	(23, 'user 23', '01a2c44e-f5e1-7f9e-9fb7-7949f1c7d549'),
	(24, 'user 24', '01a2c44e-f5e1-7f9f-9dcb-6124dd227ef9'),
	(25, 'user 25', '01a2c44e-f5e1-7fa0-a2bc-e978a3e5296a'),
	(26, 'user 26', '01a2c44e-f5e1-7fa1-a692-27ec9d0b6735'),
	(27, 'user 27', '01a2c44e-f5e1-7fa2-9adf-a3f2b10f9ac2'),
	(28, 'user 28', '01a2c44e-f5e1-7fa3-a9dd-01b17da0612c'),
	(29, 'user 29', '01a2c44e-f5e1-7fa4-8390-dbfc5547a755'),
	(30, 'user 30', '01a2c44e-f5e1-7fa5-9667-63f111492152'),
	(31, 'user 31', '01a2c44e-f5e1-7fa6-a8ce-2eea788b1d9a'),
	(32, 'user 32', '01a2c44e-f5e1-7fa7-a9f8-b04c6d5cde6f'),
	(33, 'user 33', '01a2c44e-f5e1-7fa8-a7a3-b640e33cab4c'),
	(34, 'user 34', '01a2c44e-f5e1-7fa9-b857-fa9274c6f835'),
	(35, 'user 35', '01a2c44e-f5e1-7faa-a7b1-b3c6e99ee8b9'),
	(36, 'user 36', '01a2c44e-f5e1-7fab-84af-ef6808e9fc75'),
	(37, 'user 37', '01a2c44e-f5e1-7fac-a3a3-6cf384e30ec0'),
	(38, 'user 38', '01a2c44e-f5e1-7fad-b319-f1f2996bb08a'),
	(39, 'user 39', '01a2c44e-f5e1-7fae-b849-7e1d71085761'),
	(40, 'user 40', '01a2c44e-f5e1-7faf-b986-62c91fe46535'),
	(41, 'user 41', '01a2c44e-f5e1-7fb0-82b2-cfe5666028f2'),
	(42, 'user 42', '01a2c44e-f5e1-7fb1-a7b9-0c11757da8ba'),
	(43, 'user 43', '01a2c44e-f5e1-7fb2-bd7a-6a64beabf0be'),
	(44, 'user 44', '01a2c44e-f5e1-7fb3-817d-e1e35aa5adce'),
	(45, 'user 45', '01a2c44e-f5e1-7fb4-8e06-59a8e513194e'),
	(46, 'user 46', '01a2c44e-f5e1-7fb5-91aa-f71c7b8613fc'),
	(47, 'user 47', '01a2c44e-f5e1-7fb6-bcc6-3123b883eb66'),
	(48, 'user 48', '01a2c44e-f5e1-7fb7-bae5-be8c2fa582f7'),
	(49, 'user 49', '01a2c44e-f5e1-7fb8-82ca-1f3477a1ebd1'),
	(50, 'user 50', '01a2c44e-f5e1-7fb9-8f75-b3da7e051334'),
	(51, 'user 51', '01a2c44e-f5e1-7fba-93ba-fcc579099995'),
	(52, 'user 52', '01a2c44e-f5e1-7fbb-8e9d-27bcf7a6fdf4'),
	(53, 'user 53', '01a2c44e-f5e1-7fbc-aa1d-a35fa64ca165'),
	(54, 'user 54', '01a2c44e-f5e1-7fbd-a4c0-c496f71fd147'),
	(55, 'user 55', '01a2c44e-f5e1-7fbe-b0d2-05b3e1ed7bd9'),
	(56, 'user 56', '01a2c44e-f5e1-7fbf-867a-084adb91127b'),
	(57, 'user 57', '01a2c44e-f5e1-7fc0-9d06-fc2fd0fbb8c2'),
	(58, 'user 58', '01a2c44e-f5e1-7fc1-84d8-15388fd825bf'),
	(59, 'user 59', '01a2c44e-f5e1-7fc2-88aa-fd8d8467bfd1'),
	(60, 'user 60', '01a2c44e-f5e1-7fc3-a661-7c27b45c4ce4'),
	(61, 'user 61', '01a2c44e-f5e1-7fc4-a775-a80b622a4aeb'),
	(62, 'user 62', '01a2c44e-f5e1-7fc5-93aa-ea52f22adca8'),
	(63, 'user 63', '01a2c44e-f5e1-7fc6-bb86-202673b61e11'),
	(64, 'user 64', '01a2c44e-f5e1-7fc7-8f4b-c23e574e1c5c'),
	(65, 'user 65', '01a2c44e-f5e1-7fc8-ac91-b36ca4923c68'),
	(66, 'user 66', '01a2c44e-f5e1-7fc9-aa0c-8b969e33f030'),
	(67, 'user 67', '01a2c44e-f5e1-7fca-a7d6-5a16f75b53e4'),
	(68, 'user 68', '01a2c44e-f5e1-7fcb-b303-42b1cc8bd2ea'),
	(69, 'user 69', '01a2c44e-f5e1-7fcc-ab66-1152dbc28812'),
	(70, 'user 70', '01a2c44e-f5e1-7fcd-8324-fd4aa1007831'),
	(71, 'user 71', '01a2c44e-f5e1-7fce-9bba-549d73614b5b'),
	(72, 'user 72', '01a2c44e-f5e1-7fcf-8a33-0df46052609a'),
	(73, 'user 73', '01a2c44e-f5e1-7fd0-b58c-2adf11f72809'),
	(74, 'user 74', '01a2c44e-f5e1-7fd1-961d-f8f7b1e90940'),
	(75, 'user 75', '01a2c44e-f5e1-7fd2-951b-c71bfc14decc'),
	(76, 'user 76', '01a2c44e-f5e1-7fd3-89e9-0e487c08d92f'),
	(77, 'user 77', '01a2c44e-f5e1-7fd4-a10b-9e9de834ea72'),
	(78, 'user 78', '01a2c44e-f5e1-7fd5-be1a-c1cc61dc291a'),
	(79, 'user 79', '01a2c44e-f5e1-7fd6-80e2-761c8ac32f98'),
	(80, 'user 80', '01a2c44e-f5e1-7fd7-a69f-8bdd59662064'),
	(81, 'user 81', '01a2c44e-f5e1-7fd8-b6fc-7e0fe54f9f95'),
	(82, 'user 82', '01a2c44e-f5e1-7fd9-9ddf-ad437321f3a5'),
	(83, 'user 83', '01a2c44e-f5e1-7fda-9b11-e94365a83b4f'),
	(84, 'user 84', '01a2c44e-f5e1-7fdb-b6a1-0d2fa39ff813'),
	(85, 'user 85', '01a2c44e-f5e1-7fdc-a596-d3a2edf25e29'),
	(86, 'user 86', '01a2c44e-f5e1-7fdd-90ff-043f5a7f5c4e'),
	(87, 'user 87', '01a2c44e-f5e1-7fde-b410-816c5d7268bc'),
	(88, 'user 88', '01a2c44e-f5e1-7fdf-b7fd-abf0797a8a42'),
	(89, 'user 89', '01a2c44e-f5e1-7fe0-8151-94f8135a5205'),
	(90, 'user 90', '01a2c44e-f5e1-7fe1-a727-3d4d7df1f1f1'),
	(91, 'user 91', '01a2c44e-f5e1-7fe2-b295-ed7693cba74e'),
	(92, 'user 92', '01a2c44e-f5e1-7fe3-86e7-ef8e89575838'),
	(93, 'user 93', '01a2c44e-f5e1-7fe4-be23-3f6caff08497'),
	(94, 'user 94', '01a2c44e-f5e1-7fe5-8f6a-5a3913975e5d'),
	(95, 'user 95', '01a2c44e-f5e1-7fe6-8477-b4b67252cb3d'),
	(96, 'user 96', '01a2c44e-f5e1-7fe7-aab4-9b8fce1b6039'),
	(97, 'user 97', '01a2c44e-f5e1-7fe8-9c1a-614b143d57fe'),
	(98, 'user 98', '01a2c44e-f5e1-7fe9-9573-e2a97fc2e023'),
	(99, 'user 99', '01a2c44e-f5e1-7fea-98fe-6ea8b901f553'),
	(100, 'user 100', '01a2c44e-f5e1-7feb-b780-bda35a8bfda0'),
	(101, 'user 101', '01a2c44e-f5e1-7fec-9aa1-9c248ca82026'),
	(102, 'user 102', '01a2c44e-f5e1-7fed-934c-27117ff4f317'),
	(103, 'user 103', '01a2c44e-f5e1-7fee-bce3-0fc201a75273'),
	(104, 'user 104', '01a2c44e-f5e1-7fef-a877-23ce9566783b'),
	(105, 'user 105', '01a2c44e-f5e1-7ff0-bca9-0e947938c102'),
	(106, 'user 106', '01a2c44e-f5e1-7ff1-a706-7030271138a8'),
	(107, 'user 107', '01a2c44e-f5e1-7ff2-a6e6-dfd72476b5cb'),
	(108, 'user 108', '01a2c44e-f5e1-7ff3-9857-d04fec1cbfde'),
	(109, 'user 109', '01a2c44e-f5e1-7ff4-8f71-da11fad1ff90'),
	(110, 'user 110', '01a2c44e-f5e1-7ff5-ba2c-c9397ecbed8b'),
	(111, 'user 111', '01a2c44e-f5e1-7ff6-8a1f-a35a8e8e5918'),
	(112, 'user 112', '01a2c44e-f5e1-7ff7-b65d-7af539fb3c34'),
	(113, 'user 113', '01a2c44e-f5e1-7ff8-9392-8bf8f79b2cd8'),
	(114, 'user 114', '01a2c44e-f5e1-7ff9-b909-8ae36b24f81f'),
	(115, 'user 115', '01a2c44e-f5e1-7ffa-9d78-aecffc2e4fb7'),
	(116, 'user 116', '01a2c44e-f5e1-7ffb-9f34-95083361e8bb'),
	(117, 'user 117', '01a2c44e-f5e1-7ffc-8cec-8dff2ca14631'),
	(118, 'user 118', '01a2c44e-f5e1-7ffd-8a1a-77059daf45fc'),
	(119, 'user 119', '01a2c44e-f5e1-7ffe-9a48-e408573caf59'),
	(120, 'user 120', '01a2c44e-f5e1-7fff-8836-33c77f9f3804'),
	(121, 'Late', '01a2c44e-f62a-7001-8f57-0dec8c803fd1');
SELECT pg_catalog.setval('keywright_online.counter_1', 1, true);
SELECT pg_catalog.setval('public.orders_id_seq', 16, true);
SELECT pg_catalog.setval('public.users_id_seq', 121, true);
ALTER TABLE ONLY keywright_online.map_1
    ADD CONSTRAINT map_1_key_1_key UNIQUE (key_1);
ALTER TABLE ONLY keywright_online.map_1
    ADD CONSTRAINT map_1_pkey PRIMARY KEY (new_key);
ALTER TABLE ONLY public.keywright_apps
    ADD CONSTRAINT keywright_apps_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.keywright_changes
    ADD CONSTRAINT keywright_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.keywright_counters
    ADD CONSTRAINT keywright_counters_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.keywright_format
    ADD CONSTRAINT keywright_format_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.keywright_key_maps
    ADD CONSTRAINT keywright_key_maps_pkey PRIMARY KEY (map, external_id);
ALTER TABLE ONLY public.keywright_layouts
    ADD CONSTRAINT keywright_layouts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.keywright_nodes
    ADD CONSTRAINT keywright_nodes_pkey PRIMARY KEY (layout, node);
ALTER TABLE ONLY public.keywright_offline_grants
    ADD CONSTRAINT keywright_offline_grants_pkey PRIMARY KEY (name, range_start);
ALTER TABLE ONLY public.keywright_offline_receipts
    ADD CONSTRAINT keywright_offline_receipts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX keywright_key_maps_by_key ON public.keywright_key_maps USING btree (internal_key, map, origin);
CREATE UNIQUE INDEX keywright_online_1_users_pkey ON public.users USING btree (id_new);
CREATE TRIGGER "~keywright_online" BEFORE INSERT OR UPDATE ON public.orders FOR EACH ROW WHEN ((current_setting('keywright.backfilling'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION keywright_online.fill_2();
ALTER TABLE public.orders ENABLE ALWAYS TRIGGER "~keywright_online";
CREATE TRIGGER "~keywright_online" BEFORE INSERT OR UPDATE ON public.users FOR EACH ROW WHEN ((current_setting('keywright.backfilling'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION keywright_online.fill_1();
ALTER TABLE public.users ENABLE ALWAYS TRIGGER "~keywright_online";
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT keywright_online_4_orders_user FOREIGN KEY (user_id_new) REFERENCES public.users(id_new) ON DELETE CASCADE;
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_user FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
