
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `block` (
  `id` bigint(20) NOT NULL,
  `version` int(11) NOT NULL DEFAULT 1,
  `name` varchar(191) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `block` VALUES
(1,1,'one'),
(2,1,'two');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `flake` (
  `id` bigint(20) NOT NULL,
  `version` int(11) NOT NULL DEFAULT 1,
  `name` varchar(191) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `flake` VALUES
(2138067321819070464,1,'one'),
(2138067321827459072,1,'two');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_apps` (
  `id` bigint(20) NOT NULL,
  `label` varbinary(512) NOT NULL,
  `issued_at_ms` bigint(20) NOT NULL,
  `token` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_apps` VALUES
(1,0x766D3A3139373537,1798589947521,2344742506200066387),
(2,0x766D3A3139373537,1798589947529,7394305307684261127),
(3,0x766D3A3139373537,1798589947564,2344742506200066387),
(4,0x696420666163746F7279,1798589947594,NULL),
(5,0x696420666163746F7279,1798589947601,NULL),
(6,0x696420666163746F7279,1798589947675,NULL),
(7,0x696420666163746F7279,1798589947680,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_changes` (
  `id` int(11) NOT NULL,
  `title` longtext NOT NULL,
  `state` longtext NOT NULL,
  `record` longtext NOT NULL,
  `progress` longtext NOT NULL,
  `started_at` bigint(20) NOT NULL,
  `finished_at` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_changes` VALUES
(1,'rekey users to tsid','done','{\"format\":1,\"signature\":\"[[\\\"kind\\\",\\\"rekey\\\"],[\\\"tables\\\",[\\\"users\\\"]],[\\\"to\\\",[\\\"tsid\\\",{\\\"valueType\\\":\\\"bigint\\\",\\\"column\\\":{\\\"kind\\\":\\\"int64\\\"},\\\"source\\\":{\\\"kind\\\":\\\"leased-node\\\",\\\"layout\\\":{\\\"epochMs\\\":1577836800000,\\\"unitMs\\\":1,\\\"timeBits\\\":42,\\\"timeShift\\\":22,\\\"nodeBits\\\":10,\\\"nodeShift\\\":12,\\\"counterBits\\\":12,\\\"counterShift\\\":0},\\\"nodes\\\":[512,1022]}}]]]\",\"plan\":{\"kind\":\"rekey\",\"title\":\"rekey users to tsid\",\"dialect\":\"mysql\",\"steps\":[{\"kind\":\"schema\",\"sql\":[\"create table if not exists `keywright_format` (\\n  `version` bigint not null,\\n  primary key (`version`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_key_maps` (\\n  `map` varbinary(255) not null,\\n  `external_id` varbinary(1024) not null,\\n  `internal_key` varbinary(1024) not null,\\n  `origin` int,\\n  primary key (`map`, `external_id`),\\n  unique index `keywright_key_maps_by_key` (`internal_key`, `map`, `origin`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_counters` (\\n  `name` varbinary(512) not null,\\n  `next_value` bigint not null,\\n  `max_value` bigint,\\n  `partition_size` bigint,\\n  primary key (`name`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_nodes` (\\n  `layout` varbinary(255) not null,\\n  `node` bigint not null,\\n  `reserved_until_ms` bigint not null,\\n  `fence` bigint not null,\\n  primary key (`layout`, `node`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_layouts` (\\n  `name` varbinary(512) not null,\\n  `layout` varbinary(255) not null,\\n  primary key (`name`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_apps` (\\n  `id` bigint not null,\\n  `label` varbinary(512) not null,\\n  `issued_at_ms` bigint not null,\\n  `token` bigint,\\n  primary key (`id`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_changes` (\\n  `id` int not null,\\n  `title` longtext not null,\\n  `state` longtext not null,\\n  `record` longtext not null,\\n  `progress` longtext not null,\\n  `started_at` bigint not null,\\n  `finished_at` bigint,\\n  primary key (`id`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_offline_receipts` (\\n  `id` varbinary(64) not null,\\n  `request` varbinary(64) not null,\\n  `answer` longtext not null,\\n  `answered_at_ms` bigint not null,\\n  primary key (`id`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_offline_grants` (\\n  `name` varbinary(512) not null,\\n  `range_start` bigint not null,\\n  `range_end` bigint not null,\\n  `holder` varbinary(64) not null,\\n  primary key (`name`, `range_start`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"insert into `keywright_format` (version) values (1) on duplicate key update version = version\"],\"reason\":\"Creates those of Keywright\'s own tables that are missing.\",\"lock\":\"none\",\"repeatable\":true,\"undo\":[]},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from keywright_format where version > 1), \'Keywright: the keywright_* tables are of a later release. Generate this migration again with it.\', @@session.sql_mode)\"],\"reason\":\"Checks that this migration knows the format of Keywright\'s tables.\",\"lock\":\"none\"},{\"kind\":\"session\",\"reason\":\"Makes this session strict, and the only one that may write to a stopped table.\",\"sql\":[\"set @keywright_migrating = 1, @keywright_sql_mode = coalesce(@keywright_sql_mode, @@session.sql_mode)\",\"set session sql_mode = \'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION,ALLOW_INVALID_DATES\' /*!80003 , session information_schema_stats_expiry = 0 */\"],\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from dual where (select count(*) from information_schema.statistics where table_schema = database() and table_name = \'users\' and column_name in (\'\', \'id\') and index_name not in (\'\', \'PRIMARY\')) > 0 or (select count(*) from information_schema.columns where table_schema = database() and table_name = \'users\') <> 2 or (select count(*) from information_schema.triggers where event_object_schema = database() and event_object_table = \'users\' and left(trigger_name, 16) <> \'keywright_fence_\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and table_name = \'users\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and referenced_table_name = \'users\' and unique_constraint_schema = constraint_schema) <> 1), \'Keywright: users has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.\', @@session.sql_mode)\"],\"reason\":\"Checks that users is as it was when this was planned.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from dual where (select count(*) from information_schema.statistics where table_schema = database() and table_name = \'orders\' and column_name in (\'\', \'user_id\') and index_name not in (\'\', \'PRIMARY\', \'orders_user\')) > 0 or (select count(*) from information_schema.columns where table_schema = database() and table_name = \'orders\') <> 3 or (select count(*) from information_schema.triggers where event_object_schema = database() and event_object_table = \'orders\' and left(trigger_name, 16) <> \'keywright_fence_\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and table_name = \'orders\') <> 1 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and referenced_table_name = \'orders\' and unique_constraint_schema = constraint_schema) <> 0), \'Keywright: orders has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.\', @@session.sql_mode)\"],\"reason\":\"Checks that orders is as it was when this was planned.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 as clock from (select 1 as one) as one where ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) <= (((select count(*) from `users` as t)) div 4096) or ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) + (((select count(*) from `users` as t)) div 4096) >= 2199023255551), \'Keywright: the database\'\'s clock lies outside the years that these tsid keys can hold. Check it and the epoch.\', @@session.sql_mode)\"],\"reason\":\"Checks that tsid keys can hold the present time.\",\"lock\":\"none\",\"offenders\":{\"query\":\"select 1 as clock from (select 1 as one) as one where ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) <= (((select count(*) from `users` as t)) div 4096) or ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) + (((select count(*) from `users` as t)) div 4096) >= 2199023255551\",\"problem\":\"the database\'s clock lies outside the years that these tsid keys can hold. Check it and the epoch.\"}},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `users` as t join keywright_key_maps as m on m.map = cast(\'rekey:users\' as binary) and m.external_id = cast(convert(t.`id` using utf8mb4) as binary) where m.internal_key <> m.external_id), \'Keywright: a key of users is in the key map rekey:users as the old key of another row. Delete that mapping first.\', @@session.sql_mode)\"],\"reason\":\"Checks that no key of users was another row\'s before an earlier re-key.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select cast(convert(t.`id` using utf8mb4) as binary) as `id`, cast(convert(t.`user_id` using utf8mb4) as binary) as `user_id` from `orders` as t where t.`user_id` is not null and not exists (select 1 from `users` as p where p.`id` = t.`user_id`)), \'Keywright: orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.\', @@session.sql_mode)\"],\"reason\":\"Checks that every orders.user_id finds its row in users.\",\"lock\":\"none\",\"offenders\":{\"query\":\"select cast(convert(t.`id` using utf8mb4) as binary) as `id`, cast(convert(t.`user_id` using utf8mb4) as binary) as `user_id` from `orders` as t where t.`user_id` is not null and not exists (select 1 from `users` as p where p.`id` = t.`user_id`)\",\"problem\":\"orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.\"},\"table\":{\"name\":\"orders\"}},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\",\"create trigger `keywright_fence_7dfb4cf67742_insert` before insert on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_7dfb4cf67742_update` before update on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_7dfb4cf67742_delete` before delete on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\"],\"undo\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\"],\"reason\":\"Stops writes to users.\"},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\",\"create trigger `keywright_fence_1c168adb00d2_insert` before insert on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_1c168adb00d2_update` before update on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_1c168adb00d2_delete` before delete on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\"],\"undo\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\"],\"reason\":\"Stops writes to orders.\"},{\"kind\":\"schema\",\"sql\":[\"drop table if exists keywright_work_1\",\"create table keywright_work_1 (key_1 int(11) not null, new_key bigint not null, primary key (key_1)) engine = InnoDB\",\"insert into keywright_work_1 (key_1, new_key)\\nselect key_1, ((slot) div 4096) * 4194304 + 4190208 + (slot % 4096) * 1\\nfrom (\\n  select t.`id` as key_1, ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) * 4096 - (select count(*) from `users` as t) + cast(row_number() over (order by t.`id`) as signed) - 1 as slot from `users` as t\\n) as slots\"],\"reason\":\"Makes the tsid keys of users, in a work table.\",\"lock\":\"row locks\",\"table\":{\"name\":\"users\"},\"repeatable\":true,\"undo\":[\"drop table if exists keywright_work_1\"],\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"users\"},\"lock\":\"metadata\",\"reason\":\"Adds columns to users for the new values of id.\",\"sql\":[\"alter table `users` add column keywright_new_1 bigint null\"],\"undo\":[\"alter table `users` drop column keywright_new_1\"],\"frozen\":true},{\"kind\":\"data\",\"table\":{\"name\":\"users\"},\"rewrites\":true,\"lock\":\"row locks\",\"reason\":\"Writes the new values of users.\",\"sql\":[\"update `users` as t\\nleft join keywright_work_1 as m1 on m1.key_1 = t.`id`\\nset t.keywright_new_1 = m1.new_key\"],\"undo\":[],\"frozen\":true,\"rows\":2},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `users` where keywright_new_1 is null), \'Keywright: a row of users got no new value or one that fails a check. Nothing was dropped.\', @@session.sql_mode)\"],\"reason\":\"Verifies the new values of users before any old one is dropped.\",\"lock\":\"none\",\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"lock\":\"metadata\",\"reason\":\"Adds columns to orders for the new values of user_id.\",\"sql\":[\"alter table `orders` add column keywright_new_1 bigint null\"],\"undo\":[\"alter table `orders` drop column keywright_new_1\"],\"frozen\":true},{\"kind\":\"data\",\"table\":{\"name\":\"orders\"},\"rewrites\":true,\"lock\":\"row locks\",\"reason\":\"Writes the new values of orders.\",\"sql\":[\"update `orders` as t\\nleft join keywright_work_1 as m1 on m1.key_1 = t.`user_id`\\nset t.keywright_new_1 = m1.new_key\"],\"undo\":[],\"frozen\":true,\"rows\":3},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `orders` where keywright_new_1 is null), \'Keywright: a row of orders got no new value or one that fails a check. Nothing was dropped.\', @@session.sql_mode)\"],\"reason\":\"Verifies the new values of orders before any old one is dropped.\",\"lock\":\"none\",\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from keywright_key_maps where map = cast(\'rekey:users\' as binary) and external_id = internal_key\",\"delete from keywright_key_maps where map = cast(\'rekey:users\' as binary) and not exists (select 1 from keywright_work_1 as w where w.key_1 = cast(convert(keywright_key_maps.internal_key using utf8mb4) as signed))\",\"update keywright_key_maps set origin = -(origin + 1), internal_key = (select cast(convert(w.new_key using utf8mb4) as binary) from keywright_work_1 as w where w.key_1 = cast(convert(keywright_key_maps.internal_key using utf8mb4) as signed)) where map = cast(\'rekey:users\' as binary)\",\"update keywright_key_maps set origin = -origin where map = cast(\'rekey:users\' as binary) and origin < 0\",\"insert into keywright_key_maps (map, external_id, internal_key, origin)\\nselect cast(\'rekey:users\' as binary), cast(convert(key_1 using utf8mb4) as binary), cast(convert(new_key using utf8mb4) as binary), 1 from keywright_work_1\"],\"reason\":\"Keeps the old keys of users in the key map rekey:users.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from `keywright_layouts` where name = x\'75736572732e6964\'\"],\"reason\":\"Lets users take another bit layout.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"reason\":\"Sets the foreign keys of orders aside.\",\"lock\":\"metadata\",\"sql\":[\"alter table `orders`\\n  drop foreign key `orders_user`\"],\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"users\"},\"sql\":[\"alter table `users`\\n  drop primary key,\\n  drop column `id`,\\n  change column keywright_new_1 `id` bigint NOT NULL first,\\n  add PRIMARY KEY (`id`)\"],\"reason\":\"In users, rewrites id as bigint.\",\"lock\":\"shared (blocks writes)\",\"rewrites\":false,\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"sql\":[\"alter table `orders`\\n  drop index `orders_user`,\\n  drop column `user_id`,\\n  change column keywright_new_1 `user_id` bigint NOT NULL after `id`,\\n  add KEY `orders_user` (`user_id`)\"],\"reason\":\"In orders, rewrites user_id as bigint.\",\"lock\":\"shared (blocks writes)\",\"rewrites\":false,\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"reason\":\"Restores the foreign keys of orders, which checks every link.\",\"lock\":\"shared (blocks writes)\",\"sql\":[\"alter table `orders`\\n  add CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE\"],\"frozen\":true},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\"],\"reason\":\"Allows writes to users again.\"},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\"],\"reason\":\"Allows writes to orders again.\"},{\"kind\":\"schema\",\"repeatable\":true,\"lock\":\"none\",\"reason\":\"Drops the work tables.\",\"sql\":[\"drop table if exists keywright_work_1\"]},{\"kind\":\"session\",\"reason\":\"Restores the settings of this session.\",\"sql\":[\"set session sql_mode = @keywright_sql_mode /*!80003 , session information_schema_stats_expiry = default */\",\"set @keywright_migrating = null, @keywright_sql_mode = null\"],\"lock\":\"none\"}],\"down\":[{\"kind\":\"session\",\"reason\":\"Makes this session strict, and the only one that may write to a stopped table.\",\"sql\":[\"set @keywright_migrating = 1, @keywright_sql_mode = coalesce(@keywright_sql_mode, @@session.sql_mode)\",\"set session sql_mode = \'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION,ALLOW_INVALID_DATES\' /*!80003 , session information_schema_stats_expiry = 0 */\"],\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from dual where (select count(*) from information_schema.statistics where table_schema = database() and table_name = \'users\' and column_name in (\'\', \'id\') and index_name not in (\'\', \'PRIMARY\')) > 0 or (select count(*) from information_schema.columns where table_schema = database() and table_name = \'users\') <> 2 or (select count(*) from information_schema.triggers where event_object_schema = database() and event_object_table = \'users\' and left(trigger_name, 16) <> \'keywright_fence_\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and table_name = \'users\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and referenced_table_name = \'users\' and unique_constraint_schema = constraint_schema) <> 1), \'Keywright: users has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.\', @@session.sql_mode)\"],\"reason\":\"Checks that users is as it was when this was planned.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from dual where (select count(*) from information_schema.statistics where table_schema = database() and table_name = \'orders\' and column_name in (\'\', \'user_id\') and index_name not in (\'\', \'PRIMARY\', \'orders_user\')) > 0 or (select count(*) from information_schema.columns where table_schema = database() and table_name = \'orders\') <> 3 or (select count(*) from information_schema.triggers where event_object_schema = database() and event_object_table = \'orders\' and left(trigger_name, 16) <> \'keywright_fence_\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and table_name = \'orders\') <> 1 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and referenced_table_name = \'orders\' and unique_constraint_schema = constraint_schema) <> 0), \'Keywright: orders has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.\', @@session.sql_mode)\"],\"reason\":\"Checks that orders is as it was when this was planned.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from keywright_format where version > 1), \'Keywright: the keywright_* tables are of a later release. Generate this migration again with it.\', @@session.sql_mode)\"],\"reason\":\"Checks that this migration knows the format of Keywright\'s tables.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `users` as t where not exists (select 1 from keywright_key_maps where map = cast(\'rekey:users\' as binary) and origin = 1) and not exists (select 1 from `users` as t where length(cast(convert(t.`id` using utf8mb4) as binary)) > 10)), \'Keywright: users has not been re-keyed to tsid here. Run the way back only once and after its migration.\', @@session.sql_mode)\"],\"reason\":\"Checks that users was re-keyed.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select cast(convert(t.`id` using utf8mb4) as binary) as `id`, cast(convert(t.`user_id` using utf8mb4) as binary) as `user_id` from `orders` as t where t.`user_id` is not null and not exists (select 1 from `users` as p where p.`id` = t.`user_id`)), \'Keywright: orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.\', @@session.sql_mode)\"],\"reason\":\"Checks that every orders.user_id finds its row in users.\",\"lock\":\"none\",\"offenders\":{\"query\":\"select cast(convert(t.`id` using utf8mb4) as binary) as `id`, cast(convert(t.`user_id` using utf8mb4) as binary) as `user_id` from `orders` as t where t.`user_id` is not null and not exists (select 1 from `users` as p where p.`id` = t.`user_id`)\",\"problem\":\"orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.\"},\"table\":{\"name\":\"orders\"}},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\",\"create trigger `keywright_fence_7dfb4cf67742_insert` before insert on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_7dfb4cf67742_update` before update on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_7dfb4cf67742_delete` before delete on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\"],\"undo\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\"],\"reason\":\"Stops writes to users.\"},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\",\"create trigger `keywright_fence_1c168adb00d2_insert` before insert on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_1c168adb00d2_update` before update on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_1c168adb00d2_delete` before delete on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\"],\"undo\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\"],\"reason\":\"Stops writes to orders.\"},{\"kind\":\"schema\",\"sql\":[\"drop table if exists keywright_work_1\",\"create table keywright_work_1 (key_1 bigint not null, new_key int(11) not null, primary key (key_1)) engine = InnoDB\",\"insert into keywright_work_1 (key_1, new_key)\\nselect t.`id`, coalesce(cast(convert(m.external_id using utf8mb4) as signed), greatest(coalesce(cast((select max(cast(convert(external_id using utf8mb4) as signed)) from keywright_key_maps where map = cast(\'rekey:users\' as binary) and origin = 1) as signed), 0), coalesce(cast((select next_value - 1 from keywright_counters where name = cast(\'users.id\' as binary)) as signed), 0), 0) + row_number() over (partition by m.origin order by t.`id`))\\nfrom `users` as t\\nleft join keywright_key_maps as m on m.map = cast(\'rekey:users\' as binary) and m.internal_key = cast(convert(t.`id` using utf8mb4) as binary) and m.origin = 1\"],\"reason\":\"Finds the old keys of users, and makes fresh ones for newer rows.\",\"lock\":\"row locks\",\"table\":{\"name\":\"users\"},\"repeatable\":true,\"undo\":[\"drop table if exists keywright_work_1\"],\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"users\"},\"lock\":\"metadata\",\"reason\":\"Adds columns to users for the new values of id.\",\"sql\":[\"alter table `users` add column keywright_new_1 int(11) null\"],\"undo\":[\"alter table `users` drop column keywright_new_1\"],\"frozen\":true},{\"kind\":\"data\",\"table\":{\"name\":\"users\"},\"rewrites\":true,\"lock\":\"row locks\",\"reason\":\"Writes the new values of users.\",\"sql\":[\"update `users` as t\\nleft join keywright_work_1 as m1 on m1.key_1 = t.`id`\\nset t.keywright_new_1 = m1.new_key\"],\"undo\":[],\"frozen\":true,\"rows\":2},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `users` where keywright_new_1 is null), \'Keywright: a row of users got no new value or one that fails a check. Nothing was dropped.\', @@session.sql_mode)\"],\"reason\":\"Verifies the new values of users before any old one is dropped.\",\"lock\":\"none\",\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"lock\":\"metadata\",\"reason\":\"Adds columns to orders for the new values of user_id.\",\"sql\":[\"alter table `orders` add column keywright_new_1 int(11) null\"],\"undo\":[\"alter table `orders` drop column keywright_new_1\"],\"frozen\":true},{\"kind\":\"data\",\"table\":{\"name\":\"orders\"},\"rewrites\":true,\"lock\":\"row locks\",\"reason\":\"Writes the new values of orders.\",\"sql\":[\"update `orders` as t\\nleft join keywright_work_1 as m1 on m1.key_1 = t.`user_id`\\nset t.keywright_new_1 = m1.new_key\"],\"undo\":[],\"frozen\":true,\"rows\":3},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `orders` where keywright_new_1 is null), \'Keywright: a row of orders got no new value or one that fails a check. Nothing was dropped.\', @@session.sql_mode)\"],\"reason\":\"Verifies the new values of orders before any old one is dropped.\",\"lock\":\"none\",\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from keywright_key_maps where map = cast(\'rekey:users\' as binary) and origin = 1\",\"delete from keywright_key_maps where map = cast(\'rekey:users\' as binary) and not exists (select 1 from keywright_work_1 as w where w.key_1 = cast(convert(keywright_key_maps.internal_key using utf8mb4) as signed))\",\"update keywright_key_maps set origin = -(origin - 1), internal_key = (select cast(convert(w.new_key using utf8mb4) as binary) from keywright_work_1 as w where w.key_1 = cast(convert(keywright_key_maps.internal_key using utf8mb4) as signed)) where map = cast(\'rekey:users\' as binary)\",\"update keywright_key_maps set origin = -origin where map = cast(\'rekey:users\' as binary) and origin < 0\",\"update keywright_counters set next_value = (select max(new_key) from keywright_work_1) + 1 where name = cast(\'users.id\' as binary) and next_value <= (select max(new_key) from keywright_work_1)\"],\"reason\":\"Takes the restored keys out of the key map rekey:users.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from `keywright_layouts` where name = x\'75736572732e6964\'\"],\"reason\":\"Lets users take another bit layout.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"reason\":\"Sets the foreign keys of orders aside.\",\"lock\":\"metadata\",\"sql\":[\"alter table `orders`\\n  drop foreign key `orders_user`\"],\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"users\"},\"sql\":[\"alter table `users`\\n  drop primary key,\\n  drop column `id`,\\n  change column keywright_new_1 `id` int(11) NOT NULL AUTO_INCREMENT first,\\n  add PRIMARY KEY (`id`)\"],\"reason\":\"In users, rewrites id as int(11).\",\"lock\":\"shared (blocks writes)\",\"rewrites\":false,\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"sql\":[\"alter table `orders`\\n  drop index `orders_user`,\\n  drop column `user_id`,\\n  change column keywright_new_1 `user_id` int(11) NOT NULL after `id`,\\n  add KEY `orders_user` (`user_id`)\"],\"reason\":\"In orders, rewrites user_id as int(11).\",\"lock\":\"shared (blocks writes)\",\"rewrites\":false,\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"reason\":\"Restores the foreign keys of orders, which checks every link.\",\"lock\":\"shared (blocks writes)\",\"sql\":[\"alter table `orders`\\n  add CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE\"],\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from keywright_changes where state = \'done\' and title = \'rekey users to tsid\'\"],\"reason\":\"Takes the change out of the journal, so that it can be applied again.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\"],\"reason\":\"Allows writes to users again.\"},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\"],\"reason\":\"Allows writes to orders again.\"},{\"kind\":\"schema\",\"repeatable\":true,\"lock\":\"none\",\"reason\":\"Drops the work tables.\",\"sql\":[\"drop table if exists keywright_work_1\"]},{\"kind\":\"session\",\"reason\":\"Restores the settings of this session.\",\"sql\":[\"set session sql_mode = @keywright_sql_mode /*!80003 , session information_schema_stats_expiry = default */\",\"set @keywright_migrating = null, @keywright_sql_mode = null\"],\"lock\":\"none\"}],\"includesSetup\":true,\"tables\":[{\"before\":{\"name\":\"users\",\"columns\":[{\"name\":\"id\",\"type\":\"int(11)\",\"nullable\":false,\"generator\":{\"kind\":\"auto-increment\"},\"definition\":\"`id` int(11) NOT NULL AUTO_INCREMENT\"},{\"name\":\"name\",\"type\":\"varchar(20)\",\"nullable\":false,\"collation\":\"utf8mb4_general_ci\",\"definition\":\"`name` varchar(20) NOT NULL\"}],\"primaryKey\":{\"name\":\"PRIMARY\",\"columns\":[\"id\"],\"definition\":\"PRIMARY KEY (`id`)\"},\"indexes\":[],\"foreignKeys\":[],\"checks\":[],\"triggers\":[],\"estimatedRows\":2,\"collation\":\"utf8mb4_general_ci\"},\"after\":{\"name\":\"users\",\"columns\":[{\"name\":\"id\",\"type\":\"bigint\",\"nullable\":false,\"definition\":\"`id` bigint NOT NULL\"},{\"name\":\"name\",\"type\":\"varchar(20)\",\"nullable\":false,\"collation\":\"utf8mb4_general_ci\",\"definition\":\"`name` varchar(20) NOT NULL\"}],\"primaryKey\":{\"name\":\"PRIMARY\",\"columns\":[\"id\"],\"definition\":\"PRIMARY KEY (`id`)\"},\"indexes\":[],\"foreignKeys\":[],\"checks\":[],\"triggers\":[],\"estimatedRows\":2,\"collation\":\"utf8mb4_general_ci\"},\"roles\":{\"id\":\"key\"}},{\"before\":{\"name\":\"orders\",\"columns\":[{\"name\":\"id\",\"type\":\"int(11)\",\"nullable\":false,\"generator\":{\"kind\":\"auto-increment\"},\"definition\":\"`id` int(11) NOT NULL AUTO_INCREMENT\"},{\"name\":\"user_id\",\"type\":\"int(11)\",\"nullable\":false,\"definition\":\"`user_id` int(11) NOT NULL\"},{\"name\":\"item\",\"type\":\"varchar(20)\",\"nullable\":false,\"collation\":\"utf8mb4_general_ci\",\"definition\":\"`item` varchar(20) NOT NULL\"}],\"primaryKey\":{\"name\":\"PRIMARY\",\"columns\":[\"id\"],\"definition\":\"PRIMARY KEY (`id`)\"},\"indexes\":[{\"name\":\"orders_user\",\"definition\":\"KEY `orders_user` (`user_id`)\",\"columns\":[\"user_id\"],\"unique\":false,\"constraint\":false,\"computed\":false}],\"foreignKeys\":[{\"name\":\"orders_user\",\"definition\":\"CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE\",\"columns\":[\"user_id\"],\"target\":{\"name\":\"users\"},\"targetColumns\":[\"id\"],\"onDelete\":\"cascade\",\"onUpdate\":\"restrict\"}],\"checks\":[],\"triggers\":[],\"estimatedRows\":3,\"collation\":\"utf8mb4_general_ci\"},\"after\":{\"name\":\"orders\",\"columns\":[{\"name\":\"id\",\"type\":\"int(11)\",\"nullable\":false,\"generator\":{\"kind\":\"auto-increment\"},\"definition\":\"`id` int(11) NOT NULL AUTO_INCREMENT\"},{\"name\":\"user_id\",\"type\":\"bigint\",\"nullable\":false,\"definition\":\"`user_id` bigint NOT NULL\"},{\"name\":\"item\",\"type\":\"varchar(20)\",\"nullable\":false,\"collation\":\"utf8mb4_general_ci\",\"definition\":\"`item` varchar(20) NOT NULL\"}],\"primaryKey\":{\"name\":\"PRIMARY\",\"columns\":[\"id\"],\"definition\":\"PRIMARY KEY (`id`)\"},\"indexes\":[{\"name\":\"orders_user\",\"definition\":\"KEY `orders_user` (`user_id`)\",\"columns\":[\"user_id\"],\"unique\":false,\"constraint\":false,\"computed\":false}],\"foreignKeys\":[{\"name\":\"orders_user\",\"definition\":\"CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE\",\"columns\":[\"user_id\"],\"target\":{\"name\":\"users\"},\"targetColumns\":[\"id\"],\"onDelete\":\"cascade\",\"onUpdate\":\"restrict\"}],\"checks\":[],\"triggers\":[],\"estimatedRows\":3,\"collation\":\"utf8mb4_general_ci\"},\"roles\":{\"user_id\":\"reference\"}}],\"links\":[{\"before\":{\"table\":{\"name\":\"orders\"},\"columns\":[\"user_id\"],\"target\":{\"name\":\"users\"},\"targetColumns\":[\"id\"]},\"after\":{\"table\":{\"name\":\"orders\"},\"columns\":[\"user_id\"],\"target\":{\"name\":\"users\"},\"targetColumns\":[\"id\"]}}],\"tree\":[{\"table\":{\"name\":\"users\"},\"columns\":[\"id\"],\"declared\":false,\"children\":[{\"table\":{\"name\":\"orders\"},\"columns\":[\"user_id\"],\"declared\":false,\"children\":[]}]}],\"warnings\":[],\"notes\":[\"The old keys of users stay resolvable through the key map \\\"rekey:users\\\".\",\"Keys that are held outside these columns stay as they are: in JSON, in caches, in other systems, and in your own key maps.\",\"MySQL and MariaDB commit each schema change at once, and writes to these tables pause or fail until the end. \\\"keywright apply\\\" resumes after a failure; an ORM\'s migrator does not.\"]},\"dependents\":[]}','{\"step\":27,\"fingerprints\":{\"11\":\"yFIrhKz7lFGnPFst\",\"14\":\"Tyc1r9wnKlPry6G8\",\"19\":\"PD7Yxf6Plp1d4V9V\",\"20\":\"Hou68O7WKoGkPzMd\",\"21\":\"pAkPMATPsHh5Do5N\",\"22\":\"5dFRVKbND0WAp1ql\"},\"baseline\":{\"rows\":[2,3],\"links\":[{\"intact\":3,\"broken\":0}]}}',1798589947396,1798589947480);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_counters` (
  `name` varbinary(512) NOT NULL,
  `next_value` bigint(20) NOT NULL,
  `max_value` bigint(20) DEFAULT NULL,
  `partition_size` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_counters` VALUES
(0x626C6F636B2E6964,21,9223372036854775806,NULL),
(0x6B65797772696768745F617070732E6964,8,2147483647,NULL),
(0x706172742E6964,1,9223372036854775806,8),
(0x706F6F6C2E6964,25,9223372036854775806,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_format` (
  `version` bigint(20) NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_format` VALUES
(1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_key_maps` (
  `map` varbinary(255) NOT NULL,
  `external_id` varbinary(1024) NOT NULL,
  `internal_key` varbinary(1024) NOT NULL,
  `origin` int(11) DEFAULT NULL,
  PRIMARY KEY (`map`,`external_id`),
  UNIQUE KEY `keywright_key_maps_by_key` (`internal_key`,`map`,`origin`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_key_maps` VALUES
(0x6C6567616379,0x1F226E756C5C753030303022,0x30316132633435302D396562302D373434362D626439392D386333363835656431316136,1),
(0x6C6567616379,0x1F5B2263726D222C2231303432225D,0x30316132633435302D396562302D373434362D626439612D623137383732616538623635,1),
(0x6C6567616379,0x4C4743592D41,0x30316132633435302D396562302D373434362D626439622D623531363932656235353434,1),
(0x6C6567616379,0x4C4743592D4120,0x30316132633435302D396562302D373434362D626439632D316661333539633435636561,1),
(0x6C6567616379,0x6C6763792D61,0x30316132633435302D396562302D373434362D626439642D633334653464623536346232,1),
(0x72656B65793A7573657273,0x31,0x393235393035383039323135333234313538,1),
(0x72656B65793A7573657273,0x32,0x393235393035383039323135333234313539,1),
(0x63726D,0x1F5B22657270222C22C3A9225D,0x393235393035383039383235363931373837,NULL),
(0x63726D,0x432D31,0x393235393035383039383235363931373837,1),
(0x63726D,0x432D32,0x393235393035383039383436363632373431,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_layouts` (
  `name` varbinary(512) NOT NULL,
  `layout` varbinary(255) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_layouts` VALUES
(0x666C616B652E6964,0x65706F63683D3132383838333439373436353720756E69743D312074696D653D34313C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30),
(0x75736572732E6964,0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_nodes` (
  `layout` varbinary(255) NOT NULL,
  `node` bigint(20) NOT NULL,
  `reserved_until_ms` bigint(20) NOT NULL,
  `fence` bigint(20) NOT NULL,
  PRIMARY KEY (`layout`,`node`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_nodes` VALUES
(0x65706F63683D3132383838333439373436353720756E69743D312074696D653D34313C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,600,1798589951509,1),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,512,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,513,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,514,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,515,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,516,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,517,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,518,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,519,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,520,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,521,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,522,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,523,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,524,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,525,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,526,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,527,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,528,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,529,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,530,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,531,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,532,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,533,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,534,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,535,1798589951544,1),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,536,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,537,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,538,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,539,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,540,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,541,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,542,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,543,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,544,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,545,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,546,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,547,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,548,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,549,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,550,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,551,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,552,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,553,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,554,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,555,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,556,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,557,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,558,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,559,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,560,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,561,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,562,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,563,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,564,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,565,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,566,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,567,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,568,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,569,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,570,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,571,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,572,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,573,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,574,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,575,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,576,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,577,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,578,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,579,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,580,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,581,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,582,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,583,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,584,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,585,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,586,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,587,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,588,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,589,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,590,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,591,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,592,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,593,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,594,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,595,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,596,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,597,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,598,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,599,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,600,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,601,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,602,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,603,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,604,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,605,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,606,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,607,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,608,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,609,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,610,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,611,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,612,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,613,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,614,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,615,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,616,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,617,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,618,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,619,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,620,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,621,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,622,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,623,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,624,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,625,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,626,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,627,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,628,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,629,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,630,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,631,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,632,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,633,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,634,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,635,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,636,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,637,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,638,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,639,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,640,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,641,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,642,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,643,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,644,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,645,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,646,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,647,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,648,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,649,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,650,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,651,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,652,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,653,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,654,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,655,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,656,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,657,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,658,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,659,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,660,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,661,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,662,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,663,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,664,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,665,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,666,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,667,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,668,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,669,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,670,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,671,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,672,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,673,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,674,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,675,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,676,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,677,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,678,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,679,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,680,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,681,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,682,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,683,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,684,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,685,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,686,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,687,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,688,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,689,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,690,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,691,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,692,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,693,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,694,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,695,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,696,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,697,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,698,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,699,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,700,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,701,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,702,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,703,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,704,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,705,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,706,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,707,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,708,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,709,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,710,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,711,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,712,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,713,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,714,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,715,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,716,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,717,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,718,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,719,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,720,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,721,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,722,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,723,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,724,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,725,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,726,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,727,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,728,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,729,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,730,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,731,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,732,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,733,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,734,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,735,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,736,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,737,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,738,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,739,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,740,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,741,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,742,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,743,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,744,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,745,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,746,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,747,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,748,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,749,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,750,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,751,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,752,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,753,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,754,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,755,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,756,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,757,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,758,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,759,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,760,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,761,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,762,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,763,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,764,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,765,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,766,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,767,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,768,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,769,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,770,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,771,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,772,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,773,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,774,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,775,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,776,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,777,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,778,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,779,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,780,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,781,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,782,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,783,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,784,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,785,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,786,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,787,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,788,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,789,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,790,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,791,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,792,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,793,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,794,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,795,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,796,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,797,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,798,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,799,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,800,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,801,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,802,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,803,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,804,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,805,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,806,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,807,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,808,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,809,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,810,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,811,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,812,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,813,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,814,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,815,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,816,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,817,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,818,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,819,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,820,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,821,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,822,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,823,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,824,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,825,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,826,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,827,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,828,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,829,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,830,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,831,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,832,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,833,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,834,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,835,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,836,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,837,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,838,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,839,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,840,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,841,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,842,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,843,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,844,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,845,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,846,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,847,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,848,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,849,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,850,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,851,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,852,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,853,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,854,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,855,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,856,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,857,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,858,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,859,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,860,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,861,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,862,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,863,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,864,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,865,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,866,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,867,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,868,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,869,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,870,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,871,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,872,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,873,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,874,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,875,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,876,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,877,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,878,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,879,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,880,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,881,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,882,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,883,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,884,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,885,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,886,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,887,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,888,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,889,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,890,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,891,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,892,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,893,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,894,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,895,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,896,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,897,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,898,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,899,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,900,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,901,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,902,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,903,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,904,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,905,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,906,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,907,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,908,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,909,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,910,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,911,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,912,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,913,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,914,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,915,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,916,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,917,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,918,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,919,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,920,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,921,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,922,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,923,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,924,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,925,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,926,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,927,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,928,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,929,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,930,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,931,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,932,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,933,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,934,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,935,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,936,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,937,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,938,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,939,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,940,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,941,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,942,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,943,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,944,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,945,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,946,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,947,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,948,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,949,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,950,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,951,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,952,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,953,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,954,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,955,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,956,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,957,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,958,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,959,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,960,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,961,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,962,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,963,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,964,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,965,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,966,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,967,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,968,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,969,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,970,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,971,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,972,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,973,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,974,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,975,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,976,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,977,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,978,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,979,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,980,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,981,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,982,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,983,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,984,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,985,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,986,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,987,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,988,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,989,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,990,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,991,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,992,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,993,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,994,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,995,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,996,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,997,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,998,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,999,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1000,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1001,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1002,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1003,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1004,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1005,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1006,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1007,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1008,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1009,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1010,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1011,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1012,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1013,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1014,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1015,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1016,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1017,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1018,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1019,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1020,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1021,0,0),
(0x65706F63683D3135373738333638303030303020756E69743D312074696D653D34323C3C3232206E6F64653D31303C3C313220636F756E7465723D31323C3C30,1022,0,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_offline_grants` (
  `name` varbinary(512) NOT NULL,
  `range_start` bigint(20) NOT NULL,
  `range_end` bigint(20) NOT NULL,
  `holder` varbinary(64) NOT NULL,
  PRIMARY KEY (`name`,`range_start`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_offline_grants` VALUES
(0x6B65797772696768745F617070732E6964,5,6,0x32656663616666366562653161626134306262353338656634343130386261333537396239343633363566663739633330333366303638636137626261653163),
(0x6B65797772696768745F617070732E6964,6,7,0x31366633626264333338396262323430656433386363343232613338663933373264616263366237353365306466303161613238643432616535303535356334),
(0x706172742E6964,32,40,0x32656663616666366562653161626134306262353338656634343130386261333537396239343633363566663739633330333366303638636137626261653163),
(0x706172742E6964,56,64,0x31366633626264333338396262323430656433386363343232613338663933373264616263366237353365306466303161613238643432616535303535356334),
(0x706F6F6C2E6964,9,17,0x32656663616666366562653161626134306262353338656634343130386261333537396239343633363566663739633330333366303638636137626261653163),
(0x706F6F6C2E6964,17,25,0x31366633626264333338396262323430656433386363343232613338663933373264616263366237353365306466303161613238643432616535303535356334);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_offline_receipts` (
  `id` varbinary(64) NOT NULL,
  `request` varbinary(64) NOT NULL,
  `answer` longtext NOT NULL,
  `answered_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_offline_receipts` VALUES
(0x30383264613834656464316638346430323034363865353436383432623765383837653339653330306139626264346132333063336330653338653162383638,0x65636439356666383162623962313562393666613234643830633132643734373933306239343362653034623334636337316165646665306237316531373131,'{\"status\":\"applied\",\"version\":1}',1798589947622),
(0x30393638616236656535666338306561393562356461393562306666643864333036303663366535643434313466353461333731303737333961343036333161,0x35366663373063656366653031333234383662323033653431323362383466373466323035373935353335363836316365656439316433656635356535633632,'{\"appId\":4,\"start\":\"32\",\"end\":\"40\"}',1798589947598),
(0x30636530653065653663643535393036386566383835353938646431323135623535396639636363666663386266346637373365353934656131353533646430,0x62666662326632356633323732313330313337653964356234396165626636303961656538613835313063356430643937366538353834363165373134353834,'{\"status\":\"applied\",\"version\":1}',1798589947692),
(0x31393662343031376636643937333437343036353061313366643537353530656334653735613932653735386665636539326162393534663063306237656137,0x36333065313631653562313033626163313963306239633334316238633130633837343634386561353661346536333833636163316166316630653330643739,'{\"status\":\"applied\",\"version\":1}',1798589947614),
(0x31623637616563653137656633366636363966376330326439306364393964663765623738373839663931363233303962316139303535353537383534313532,0x30386332656534346434393933333061306537646463663164613034323133666137363965373662376165623630396439303266393336376338646130636661,'{\"status\":\"applied\",\"version\":1}',1798589947688),
(0x35303532363065643663343732613665353937656135373838343039656636343462333561373637303563396361336661643364306136656361393137613430,0x32366436646663333232373737396166346664616163373461316630623938643862383966653539333439613330613864393061636363623864393037653230,'{\"status\":\"applied\",\"version\":1}',1798589947695),
(0x35663764616566636362653938643463356266316330623366313432313630633637343335356536666233396235653266353832353639663834643531646530,0x66363037353961383863623365613235306533663263333234633737316131366464346561363864636635393232303839333536343431326639316631643332,'{\"status\":\"applied\",\"version\":1}',1798589947617),
(0x36343235353363333764316131336631303964623531323030333734663430663966373836663266376134623862626563633731376333306632653366336334,0x38333639303162363837393363333462383232343337326234366636633339306535343366356633353033613838363930383732303234633136353264393139,'{\"ranges\":[{\"start\":\"17\",\"end\":\"25\"}]}',1798589947674),
(0x37356633383562626439326366353934396232666631373736336162326163363335366461623933643136633132643737356531613864366564326232393435,0x38333035663538306332366262306634396431613031383065303566653564363135393466623439373464323932383337373266306361336530623035326131,'{\"ranges\":[{\"start\":\"9\",\"end\":\"17\"}]}',1798589947591),
(0x39663635393331656639613232623839336338303263623965616338643639316537363833363631653965313830646337376334663164313735353736313830,0x39373661356430356238623263393034363536316261666337656336343132646638646139663763653865653132323062323734326464366531373335346465,'{\"appId\":7,\"start\":\"56\",\"end\":\"64\"}',1798589947681),
(0x61313533363033666564316664666235346138336264343064633332343533383035353634623935646366336166373538366135326132663731653031313837,0x33383635643936383331373363353930306132303364346430653832386331626664306238613661646230373536376130323930343864383434356637383933,'{\"status\":\"conflict\",\"code\":\"STALE_VERSION\",\"message\":\"The row has changed on the server since this client read it.\"}',1798589947702),
(0x61363632356566386533396163356436303732666462326330626663383761343538666563666538323335666339313432353833666533323161643337336331,0x61663435646133336331656437663536623832643836616338643739636632396364356136386163373436666538613262353734396235386139336662366535,'{\"status\":\"applied\",\"version\":1}',1798589947710),
(0x62316464353932323739633130666437653634666439333638636332353634303938323638616138356461303864376566613034613033623736323833663633,0x33393837366534316663386139666639623964326431386338323238326630623163616566666633396333393932653235386435393530343832613566386634,'{\"status\":\"applied\",\"version\":1}',1798589947648),
(0x65313533626634356535303666313630666264626536343338373832326437336437383737656533356331306133393862656231666437646636636238366534,0x62623938363236343334646665343433323665633165373461633835353666613631663132353633633338323861396537643463333337653831396164616263,'{\"appId\":6}',1798589947676),
(0x65316435373839306333646630306163303064353533613264396135376134323566383262333333316635373635366331393834366664306130663365663036,0x65386631386530333461303938313662306530613466323031353137393738613738373365633466356134366161303831656463326537306230373830653539,'{\"status\":\"conflict\",\"code\":\"STALE_VERSION\",\"message\":\"The row has changed on the server since this client read it.\"}',1798589947637),
(0x66636335616538393637653937363037646263356264636561613038643030333134396466653530653163313632613766353133663631326364393535613839,0x33303363356338623738306564303961376331363830633232313235363066663239663539333430356533356263663735316339623161396264633231303264,'{\"appId\":5}',1798589947602);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `orders` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `user_id` bigint(20) NOT NULL,
  `item` varchar(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `orders_user` (`user_id`),
  CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `orders` VALUES
(1,925905809215324159,'relays'),
(2,925905809215324158,'gears'),
(3,925905809215324159,'tape');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `pair` (
  `app` int(11) NOT NULL,
  `id` int(11) NOT NULL,
  `version` int(11) NOT NULL DEFAULT 1,
  `name` varchar(191) DEFAULT NULL,
  PRIMARY KEY (`app`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `pair` VALUES
(2,1,1,'one'),
(2,2,1,'two'),
(5,1,1,'file removed'),
(6,1,1,'indexedDb removed');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `part` (
  `id` bigint(20) NOT NULL,
  `version` int(11) NOT NULL DEFAULT 1,
  `name` varchar(191) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `part` VALUES
(8,1,'one'),
(9,1,'two'),
(32,1,'file synced'),
(56,1,'indexedDb synced');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `pool` (
  `id` bigint(20) NOT NULL,
  `version` int(11) NOT NULL DEFAULT 1,
  `name` varchar(191) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `pool` VALUES
(1,1,'one'),
(2,1,'two'),
(9,2,'file theirs'),
(10,1,'file unanswered'),
(17,2,'indexedDb theirs'),
(18,1,'indexedDb unanswered');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `users` (
  `id` bigint(20) NOT NULL,
  `name` varchar(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `users` VALUES
(925905809215324158,'Ada'),
(925905809215324159,'Grace'),
(925905809825691787,'Edsger');
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

