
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
CREATE TABLE `keywright_apps` (
  `id` bigint(20) NOT NULL,
  `label` varbinary(512) NOT NULL,
  `issued_at_ms` bigint(20) NOT NULL,
  `token` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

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
(1,'rekey users to tsid','unfinished','{\"format\":1,\"signature\":\"[[\\\"kind\\\",\\\"rekey\\\"],[\\\"tables\\\",[\\\"users\\\"]],[\\\"to\\\",[\\\"tsid\\\",{\\\"valueType\\\":\\\"bigint\\\",\\\"column\\\":{\\\"kind\\\":\\\"int64\\\"},\\\"source\\\":{\\\"kind\\\":\\\"leased-node\\\",\\\"layout\\\":{\\\"epochMs\\\":1577836800000,\\\"unitMs\\\":1,\\\"timeBits\\\":42,\\\"timeShift\\\":22,\\\"nodeBits\\\":10,\\\"nodeShift\\\":12,\\\"counterBits\\\":12,\\\"counterShift\\\":0},\\\"nodes\\\":[512,1022]}}]]]\",\"plan\":{\"kind\":\"rekey\",\"title\":\"rekey users to tsid\",\"dialect\":\"mysql\",\"steps\":[{\"kind\":\"schema\",\"sql\":[\"create table if not exists `keywright_format` (\\n  `version` bigint not null,\\n  primary key (`version`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_key_maps` (\\n  `map` varbinary(255) not null,\\n  `external_id` varbinary(1024) not null,\\n  `internal_key` varbinary(1024) not null,\\n  `origin` int,\\n  primary key (`map`, `external_id`),\\n  unique index `keywright_key_maps_by_key` (`internal_key`, `map`, `origin`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_counters` (\\n  `name` varbinary(512) not null,\\n  `next_value` bigint not null,\\n  `max_value` bigint,\\n  `partition_size` bigint,\\n  primary key (`name`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_nodes` (\\n  `layout` varbinary(255) not null,\\n  `node` bigint not null,\\n  `reserved_until_ms` bigint not null,\\n  `fence` bigint not null,\\n  primary key (`layout`, `node`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_layouts` (\\n  `name` varbinary(512) not null,\\n  `layout` varbinary(255) not null,\\n  primary key (`name`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_apps` (\\n  `id` bigint not null,\\n  `label` varbinary(512) not null,\\n  `issued_at_ms` bigint not null,\\n  `token` bigint,\\n  primary key (`id`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_changes` (\\n  `id` int not null,\\n  `title` longtext not null,\\n  `state` longtext not null,\\n  `record` longtext not null,\\n  `progress` longtext not null,\\n  `started_at` bigint not null,\\n  `finished_at` bigint,\\n  primary key (`id`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_offline_receipts` (\\n  `id` varbinary(64) not null,\\n  `request` varbinary(64) not null,\\n  `answer` longtext not null,\\n  `answered_at_ms` bigint not null,\\n  primary key (`id`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"create table if not exists `keywright_offline_grants` (\\n  `name` varbinary(512) not null,\\n  `range_start` bigint not null,\\n  `range_end` bigint not null,\\n  `holder` varbinary(64) not null,\\n  primary key (`name`, `range_start`)\\n) engine = InnoDB row_format = dynamic default charset = utf8mb4\",\"insert into `keywright_format` (version) values (1) on duplicate key update version = version\"],\"reason\":\"Creates those of Keywright\'s own tables that are missing.\",\"lock\":\"none\",\"repeatable\":true,\"undo\":[]},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from keywright_format where version > 1), \'Keywright: the keywright_* tables are of a later release. Generate this migration again with it.\', @@session.sql_mode)\"],\"reason\":\"Checks that this migration knows the format of Keywright\'s tables.\",\"lock\":\"none\"},{\"kind\":\"session\",\"reason\":\"Makes this session strict, and the only one that may write to a stopped table.\",\"sql\":[\"set @keywright_migrating = 1, @keywright_sql_mode = coalesce(@keywright_sql_mode, @@session.sql_mode)\",\"set session sql_mode = \'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION,ALLOW_INVALID_DATES\' /*!80003 , session information_schema_stats_expiry = 0 */\"],\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from dual where (select count(*) from information_schema.statistics where table_schema = database() and table_name = \'users\' and column_name in (\'\', \'id\') and index_name not in (\'\', \'PRIMARY\')) > 0 or (select count(*) from information_schema.columns where table_schema = database() and table_name = \'users\') <> 2 or (select count(*) from information_schema.triggers where event_object_schema = database() and event_object_table = \'users\' and left(trigger_name, 16) <> \'keywright_fence_\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and table_name = \'users\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and referenced_table_name = \'users\' and unique_constraint_schema = constraint_schema) <> 1), \'Keywright: users has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.\', @@session.sql_mode)\"],\"reason\":\"Checks that users is as it was when this was planned.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from dual where (select count(*) from information_schema.statistics where table_schema = database() and table_name = \'orders\' and column_name in (\'\', \'user_id\') and index_name not in (\'\', \'PRIMARY\', \'orders_user\')) > 0 or (select count(*) from information_schema.columns where table_schema = database() and table_name = \'orders\') <> 3 or (select count(*) from information_schema.triggers where event_object_schema = database() and event_object_table = \'orders\' and left(trigger_name, 16) <> \'keywright_fence_\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and table_name = \'orders\') <> 1 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and referenced_table_name = \'orders\' and unique_constraint_schema = constraint_schema) <> 0), \'Keywright: orders has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.\', @@session.sql_mode)\"],\"reason\":\"Checks that orders is as it was when this was planned.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 as clock from (select 1 as one) as one where ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) <= (((select count(*) from `users` as t)) div 4096) or ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) + (((select count(*) from `users` as t)) div 4096) >= 2199023255551), \'Keywright: the database\'\'s clock lies outside the years that these tsid keys can hold. Check it and the epoch.\', @@session.sql_mode)\"],\"reason\":\"Checks that tsid keys can hold the present time.\",\"lock\":\"none\",\"offenders\":{\"query\":\"select 1 as clock from (select 1 as one) as one where ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) <= (((select count(*) from `users` as t)) div 4096) or ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) + (((select count(*) from `users` as t)) div 4096) >= 2199023255551\",\"problem\":\"the database\'s clock lies outside the years that these tsid keys can hold. Check it and the epoch.\"}},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `users` as t join keywright_key_maps as m on m.map = cast(\'rekey:users\' as binary) and m.external_id = cast(convert(t.`id` using utf8mb4) as binary) where m.internal_key <> m.external_id), \'Keywright: a key of users is in the key map rekey:users as the old key of another row. Delete that mapping first.\', @@session.sql_mode)\"],\"reason\":\"Checks that no key of users was another row\'s before an earlier re-key.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select cast(convert(t.`id` using utf8mb4) as binary) as `id`, cast(convert(t.`user_id` using utf8mb4) as binary) as `user_id` from `orders` as t where t.`user_id` is not null and not exists (select 1 from `users` as p where p.`id` = t.`user_id`)), \'Keywright: orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.\', @@session.sql_mode)\"],\"reason\":\"Checks that every orders.user_id finds its row in users.\",\"lock\":\"none\",\"offenders\":{\"query\":\"select cast(convert(t.`id` using utf8mb4) as binary) as `id`, cast(convert(t.`user_id` using utf8mb4) as binary) as `user_id` from `orders` as t where t.`user_id` is not null and not exists (select 1 from `users` as p where p.`id` = t.`user_id`)\",\"problem\":\"orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.\"},\"table\":{\"name\":\"orders\"}},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\",\"create trigger `keywright_fence_7dfb4cf67742_insert` before insert on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_7dfb4cf67742_update` before update on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_7dfb4cf67742_delete` before delete on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\"],\"undo\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\"],\"reason\":\"Stops writes to users.\"},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\",\"create trigger `keywright_fence_1c168adb00d2_insert` before insert on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_1c168adb00d2_update` before update on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_1c168adb00d2_delete` before delete on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\"],\"undo\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\"],\"reason\":\"Stops writes to orders.\"},{\"kind\":\"schema\",\"sql\":[\"drop table if exists keywright_work_1\",\"create table keywright_work_1 (key_1 int(11) not null, new_key bigint not null, primary key (key_1)) engine = InnoDB\",\"insert into keywright_work_1 (key_1, new_key)\\nselect key_1, ((slot) div 4096) * 4194304 + 4190208 + (slot % 4096) * 1\\nfrom (\\n  select t.`id` as key_1, ((cast((select (timestampdiff(microsecond, \'1970-01-01 00:00:00\', utc_timestamp(3)) div 1000)) as signed) - 1577836800000) div 1) * 4096 - (select count(*) from `users` as t) + cast(row_number() over (order by t.`id`) as signed) - 1 as slot from `users` as t\\n) as slots\"],\"reason\":\"Makes the tsid keys of users, in a work table.\",\"lock\":\"row locks\",\"table\":{\"name\":\"users\"},\"repeatable\":true,\"undo\":[\"drop table if exists keywright_work_1\"],\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"users\"},\"lock\":\"metadata\",\"reason\":\"Adds columns to users for the new values of id.\",\"sql\":[\"alter table `users` add column keywright_new_1 bigint null\"],\"undo\":[\"alter table `users` drop column keywright_new_1\"],\"frozen\":true},{\"kind\":\"data\",\"table\":{\"name\":\"users\"},\"rewrites\":true,\"lock\":\"row locks\",\"reason\":\"Writes the new values of users.\",\"sql\":[\"update `users` as t\\nleft join keywright_work_1 as m1 on m1.key_1 = t.`id`\\nset t.keywright_new_1 = m1.new_key\"],\"undo\":[],\"frozen\":true,\"rows\":2},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `users` where keywright_new_1 is null), \'Keywright: a row of users got no new value or one that fails a check. Nothing was dropped.\', @@session.sql_mode)\"],\"reason\":\"Verifies the new values of users before any old one is dropped.\",\"lock\":\"none\",\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"lock\":\"metadata\",\"reason\":\"Adds columns to orders for the new values of user_id.\",\"sql\":[\"alter table `orders` add column keywright_new_1 bigint null\"],\"undo\":[\"alter table `orders` drop column keywright_new_1\"],\"frozen\":true},{\"kind\":\"data\",\"table\":{\"name\":\"orders\"},\"rewrites\":true,\"lock\":\"row locks\",\"reason\":\"Writes the new values of orders.\",\"sql\":[\"update `orders` as t\\nleft join keywright_work_1 as m1 on m1.key_1 = t.`user_id`\\nset t.keywright_new_1 = m1.new_key\"],\"undo\":[],\"frozen\":true,\"rows\":3},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `orders` where keywright_new_1 is null), \'Keywright: a row of orders got no new value or one that fails a check. Nothing was dropped.\', @@session.sql_mode)\"],\"reason\":\"Verifies the new values of orders before any old one is dropped.\",\"lock\":\"none\",\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from keywright_key_maps where map = cast(\'rekey:users\' as binary) and external_id = internal_key\",\"delete from keywright_key_maps where map = cast(\'rekey:users\' as binary) and not exists (select 1 from keywright_work_1 as w where w.key_1 = cast(convert(keywright_key_maps.internal_key using utf8mb4) as signed))\",\"update keywright_key_maps set origin = -(origin + 1), internal_key = (select cast(convert(w.new_key using utf8mb4) as binary) from keywright_work_1 as w where w.key_1 = cast(convert(keywright_key_maps.internal_key using utf8mb4) as signed)) where map = cast(\'rekey:users\' as binary)\",\"update keywright_key_maps set origin = -origin where map = cast(\'rekey:users\' as binary) and origin < 0\",\"insert into keywright_key_maps (map, external_id, internal_key, origin)\\nselect cast(\'rekey:users\' as binary), cast(convert(key_1 using utf8mb4) as binary), cast(convert(new_key using utf8mb4) as binary), 1 from keywright_work_1\"],\"reason\":\"Keeps the old keys of users in the key map rekey:users.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from `keywright_layouts` where name = x\'75736572732e6964\'\"],\"reason\":\"Lets users take another bit layout.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"reason\":\"Sets the foreign keys of orders aside.\",\"lock\":\"metadata\",\"sql\":[\"alter table `orders`\\n  drop foreign key `orders_user`\"],\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"users\"},\"sql\":[\"alter table `users`\\n  drop primary key,\\n  drop column `id`,\\n  change column keywright_new_1 `id` bigint NOT NULL first,\\n  add PRIMARY KEY (`id`)\"],\"reason\":\"In users, rewrites id as bigint.\",\"lock\":\"shared (blocks writes)\",\"rewrites\":false,\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"sql\":[\"alter table `orders`\\n  drop index `orders_user`,\\n  drop column `user_id`,\\n  change column keywright_new_1 `user_id` bigint NOT NULL after `id`,\\n  add KEY `orders_user` (`user_id`)\"],\"reason\":\"In orders, rewrites user_id as bigint.\",\"lock\":\"shared (blocks writes)\",\"rewrites\":false,\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"reason\":\"Restores the foreign keys of orders, which checks every link.\",\"lock\":\"shared (blocks writes)\",\"sql\":[\"alter table `orders`\\n  add CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE\"],\"frozen\":true},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\"],\"reason\":\"Allows writes to users again.\"},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\"],\"reason\":\"Allows writes to orders again.\"},{\"kind\":\"schema\",\"repeatable\":true,\"lock\":\"none\",\"reason\":\"Drops the work tables.\",\"sql\":[\"drop table if exists keywright_work_1\"]},{\"kind\":\"session\",\"reason\":\"Restores the settings of this session.\",\"sql\":[\"set session sql_mode = @keywright_sql_mode /*!80003 , session information_schema_stats_expiry = default */\",\"set @keywright_migrating = null, @keywright_sql_mode = null\"],\"lock\":\"none\"}],\"down\":[{\"kind\":\"session\",\"reason\":\"Makes this session strict, and the only one that may write to a stopped table.\",\"sql\":[\"set @keywright_migrating = 1, @keywright_sql_mode = coalesce(@keywright_sql_mode, @@session.sql_mode)\",\"set session sql_mode = \'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION,ALLOW_INVALID_DATES\' /*!80003 , session information_schema_stats_expiry = 0 */\"],\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from dual where (select count(*) from information_schema.statistics where table_schema = database() and table_name = \'users\' and column_name in (\'\', \'id\') and index_name not in (\'\', \'PRIMARY\')) > 0 or (select count(*) from information_schema.columns where table_schema = database() and table_name = \'users\') <> 2 or (select count(*) from information_schema.triggers where event_object_schema = database() and event_object_table = \'users\' and left(trigger_name, 16) <> \'keywright_fence_\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and table_name = \'users\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and referenced_table_name = \'users\' and unique_constraint_schema = constraint_schema) <> 1), \'Keywright: users has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.\', @@session.sql_mode)\"],\"reason\":\"Checks that users is as it was when this was planned.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from dual where (select count(*) from information_schema.statistics where table_schema = database() and table_name = \'orders\' and column_name in (\'\', \'user_id\') and index_name not in (\'\', \'PRIMARY\', \'orders_user\')) > 0 or (select count(*) from information_schema.columns where table_schema = database() and table_name = \'orders\') <> 3 or (select count(*) from information_schema.triggers where event_object_schema = database() and event_object_table = \'orders\' and left(trigger_name, 16) <> \'keywright_fence_\') <> 0 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and table_name = \'orders\') <> 1 or (select count(*) from information_schema.referential_constraints where constraint_schema = database() and referenced_table_name = \'orders\' and unique_constraint_schema = constraint_schema) <> 0), \'Keywright: orders has other columns or indexes or foreign keys or triggers than this migration was made for. Generate it again.\', @@session.sql_mode)\"],\"reason\":\"Checks that orders is as it was when this was planned.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from keywright_format where version > 1), \'Keywright: the keywright_* tables are of a later release. Generate this migration again with it.\', @@session.sql_mode)\"],\"reason\":\"Checks that this migration knows the format of Keywright\'s tables.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `users` as t where not exists (select 1 from keywright_key_maps where map = cast(\'rekey:users\' as binary) and origin = 1) and not exists (select 1 from `users` as t where length(cast(convert(t.`id` using utf8mb4) as binary)) > 10)), \'Keywright: users has not been re-keyed to tsid here. Run the way back only once and after its migration.\', @@session.sql_mode)\"],\"reason\":\"Checks that users was re-keyed.\",\"lock\":\"none\"},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select cast(convert(t.`id` using utf8mb4) as binary) as `id`, cast(convert(t.`user_id` using utf8mb4) as binary) as `user_id` from `orders` as t where t.`user_id` is not null and not exists (select 1 from `users` as p where p.`id` = t.`user_id`)), \'Keywright: orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.\', @@session.sql_mode)\"],\"reason\":\"Checks that every orders.user_id finds its row in users.\",\"lock\":\"none\",\"offenders\":{\"query\":\"select cast(convert(t.`id` using utf8mb4) as binary) as `id`, cast(convert(t.`user_id` using utf8mb4) as binary) as `user_id` from `orders` as t where t.`user_id` is not null and not exists (select 1 from `users` as p where p.`id` = t.`user_id`)\",\"problem\":\"orders.user_id has orphans: rows that refer to no row of users. Fix or delete them first.\"},\"table\":{\"name\":\"orders\"}},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\",\"create trigger `keywright_fence_7dfb4cf67742_insert` before insert on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_7dfb4cf67742_update` before update on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_7dfb4cf67742_delete` before delete on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\"],\"undo\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\"],\"reason\":\"Stops writes to users.\"},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\",\"create trigger `keywright_fence_1c168adb00d2_insert` before insert on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_1c168adb00d2_update` before update on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\",\"create trigger `keywright_fence_1c168adb00d2_delete` before delete on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, \'Keywright is changing this table. Write again when it has finished.\', @@session.sql_mode)\"],\"undo\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\"],\"reason\":\"Stops writes to orders.\"},{\"kind\":\"schema\",\"sql\":[\"drop table if exists keywright_work_1\",\"create table keywright_work_1 (key_1 bigint not null, new_key int(11) not null, primary key (key_1)) engine = InnoDB\",\"insert into keywright_work_1 (key_1, new_key)\\nselect t.`id`, coalesce(cast(convert(m.external_id using utf8mb4) as signed), greatest(coalesce(cast((select max(cast(convert(external_id using utf8mb4) as signed)) from keywright_key_maps where map = cast(\'rekey:users\' as binary) and origin = 1) as signed), 0), coalesce(cast((select next_value - 1 from keywright_counters where name = cast(\'users.id\' as binary)) as signed), 0), 0) + row_number() over (partition by m.origin order by t.`id`))\\nfrom `users` as t\\nleft join keywright_key_maps as m on m.map = cast(\'rekey:users\' as binary) and m.internal_key = cast(convert(t.`id` using utf8mb4) as binary) and m.origin = 1\"],\"reason\":\"Finds the old keys of users, and makes fresh ones for newer rows.\",\"lock\":\"row locks\",\"table\":{\"name\":\"users\"},\"repeatable\":true,\"undo\":[\"drop table if exists keywright_work_1\"],\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"users\"},\"lock\":\"metadata\",\"reason\":\"Adds columns to users for the new values of id.\",\"sql\":[\"alter table `users` add column keywright_new_1 int(11) null\"],\"undo\":[\"alter table `users` drop column keywright_new_1\"],\"frozen\":true},{\"kind\":\"data\",\"table\":{\"name\":\"users\"},\"rewrites\":true,\"lock\":\"row locks\",\"reason\":\"Writes the new values of users.\",\"sql\":[\"update `users` as t\\nleft join keywright_work_1 as m1 on m1.key_1 = t.`id`\\nset t.keywright_new_1 = m1.new_key\"],\"undo\":[],\"frozen\":true,\"rows\":2},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `users` where keywright_new_1 is null), \'Keywright: a row of users got no new value or one that fails a check. Nothing was dropped.\', @@session.sql_mode)\"],\"reason\":\"Verifies the new values of users before any old one is dropped.\",\"lock\":\"none\",\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"lock\":\"metadata\",\"reason\":\"Adds columns to orders for the new values of user_id.\",\"sql\":[\"alter table `orders` add column keywright_new_1 int(11) null\"],\"undo\":[\"alter table `orders` drop column keywright_new_1\"],\"frozen\":true},{\"kind\":\"data\",\"table\":{\"name\":\"orders\"},\"rewrites\":true,\"lock\":\"row locks\",\"reason\":\"Writes the new values of orders.\",\"sql\":[\"update `orders` as t\\nleft join keywright_work_1 as m1 on m1.key_1 = t.`user_id`\\nset t.keywright_new_1 = m1.new_key\"],\"undo\":[],\"frozen\":true,\"rows\":3},{\"kind\":\"guard\",\"sql\":[\"set @@session.sql_mode = if(exists (select 1 from `orders` where keywright_new_1 is null), \'Keywright: a row of orders got no new value or one that fails a check. Nothing was dropped.\', @@session.sql_mode)\"],\"reason\":\"Verifies the new values of orders before any old one is dropped.\",\"lock\":\"none\",\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from keywright_key_maps where map = cast(\'rekey:users\' as binary) and origin = 1\",\"delete from keywright_key_maps where map = cast(\'rekey:users\' as binary) and not exists (select 1 from keywright_work_1 as w where w.key_1 = cast(convert(keywright_key_maps.internal_key using utf8mb4) as signed))\",\"update keywright_key_maps set origin = -(origin - 1), internal_key = (select cast(convert(w.new_key using utf8mb4) as binary) from keywright_work_1 as w where w.key_1 = cast(convert(keywright_key_maps.internal_key using utf8mb4) as signed)) where map = cast(\'rekey:users\' as binary)\",\"update keywright_key_maps set origin = -origin where map = cast(\'rekey:users\' as binary) and origin < 0\",\"update keywright_counters set next_value = (select max(new_key) from keywright_work_1) + 1 where name = cast(\'users.id\' as binary) and next_value <= (select max(new_key) from keywright_work_1)\"],\"reason\":\"Takes the restored keys out of the key map rekey:users.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from `keywright_layouts` where name = x\'75736572732e6964\'\"],\"reason\":\"Lets users take another bit layout.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"reason\":\"Sets the foreign keys of orders aside.\",\"lock\":\"metadata\",\"sql\":[\"alter table `orders`\\n  drop foreign key `orders_user`\"],\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"users\"},\"sql\":[\"alter table `users`\\n  drop primary key,\\n  drop column `id`,\\n  change column keywright_new_1 `id` int(11) NOT NULL AUTO_INCREMENT first,\\n  add PRIMARY KEY (`id`)\"],\"reason\":\"In users, rewrites id as int(11).\",\"lock\":\"shared (blocks writes)\",\"rewrites\":false,\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"sql\":[\"alter table `orders`\\n  drop index `orders_user`,\\n  drop column `user_id`,\\n  change column keywright_new_1 `user_id` int(11) NOT NULL after `id`,\\n  add KEY `orders_user` (`user_id`)\"],\"reason\":\"In orders, rewrites user_id as int(11).\",\"lock\":\"shared (blocks writes)\",\"rewrites\":false,\"frozen\":true},{\"kind\":\"schema\",\"table\":{\"name\":\"orders\"},\"reason\":\"Restores the foreign keys of orders, which checks every link.\",\"lock\":\"shared (blocks writes)\",\"sql\":[\"alter table `orders`\\n  add CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE\"],\"frozen\":true},{\"kind\":\"data\",\"sql\":[\"delete from keywright_changes where state = \'done\' and title = \'rekey users to tsid\'\"],\"reason\":\"Takes the change out of the journal, so that it can be applied again.\",\"lock\":\"row locks\",\"frozen\":true},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_7dfb4cf67742_insert`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_update`\",\"drop trigger if exists `keywright_fence_7dfb4cf67742_delete`\"],\"reason\":\"Allows writes to users again.\"},{\"kind\":\"schema\",\"lock\":\"metadata\",\"repeatable\":true,\"sql\":[\"drop trigger if exists `keywright_fence_1c168adb00d2_insert`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_update`\",\"drop trigger if exists `keywright_fence_1c168adb00d2_delete`\"],\"reason\":\"Allows writes to orders again.\"},{\"kind\":\"schema\",\"repeatable\":true,\"lock\":\"none\",\"reason\":\"Drops the work tables.\",\"sql\":[\"drop table if exists keywright_work_1\"]},{\"kind\":\"session\",\"reason\":\"Restores the settings of this session.\",\"sql\":[\"set session sql_mode = @keywright_sql_mode /*!80003 , session information_schema_stats_expiry = default */\",\"set @keywright_migrating = null, @keywright_sql_mode = null\"],\"lock\":\"none\"}],\"includesSetup\":true,\"tables\":[{\"before\":{\"name\":\"users\",\"columns\":[{\"name\":\"id\",\"type\":\"int(11)\",\"nullable\":false,\"generator\":{\"kind\":\"auto-increment\"},\"definition\":\"`id` int(11) NOT NULL AUTO_INCREMENT\"},{\"name\":\"name\",\"type\":\"varchar(20)\",\"nullable\":false,\"collation\":\"utf8mb4_general_ci\",\"definition\":\"`name` varchar(20) NOT NULL\"}],\"primaryKey\":{\"name\":\"PRIMARY\",\"columns\":[\"id\"],\"definition\":\"PRIMARY KEY (`id`)\"},\"indexes\":[],\"foreignKeys\":[],\"checks\":[],\"triggers\":[],\"estimatedRows\":2,\"collation\":\"utf8mb4_general_ci\"},\"after\":{\"name\":\"users\",\"columns\":[{\"name\":\"id\",\"type\":\"bigint\",\"nullable\":false,\"definition\":\"`id` bigint NOT NULL\"},{\"name\":\"name\",\"type\":\"varchar(20)\",\"nullable\":false,\"collation\":\"utf8mb4_general_ci\",\"definition\":\"`name` varchar(20) NOT NULL\"}],\"primaryKey\":{\"name\":\"PRIMARY\",\"columns\":[\"id\"],\"definition\":\"PRIMARY KEY (`id`)\"},\"indexes\":[],\"foreignKeys\":[],\"checks\":[],\"triggers\":[],\"estimatedRows\":2,\"collation\":\"utf8mb4_general_ci\"},\"roles\":{\"id\":\"key\"}},{\"before\":{\"name\":\"orders\",\"columns\":[{\"name\":\"id\",\"type\":\"int(11)\",\"nullable\":false,\"generator\":{\"kind\":\"auto-increment\"},\"definition\":\"`id` int(11) NOT NULL AUTO_INCREMENT\"},{\"name\":\"user_id\",\"type\":\"int(11)\",\"nullable\":false,\"definition\":\"`user_id` int(11) NOT NULL\"},{\"name\":\"item\",\"type\":\"varchar(20)\",\"nullable\":false,\"collation\":\"utf8mb4_general_ci\",\"definition\":\"`item` varchar(20) NOT NULL\"}],\"primaryKey\":{\"name\":\"PRIMARY\",\"columns\":[\"id\"],\"definition\":\"PRIMARY KEY (`id`)\"},\"indexes\":[{\"name\":\"orders_user\",\"definition\":\"KEY `orders_user` (`user_id`)\",\"columns\":[\"user_id\"],\"unique\":false,\"constraint\":false,\"computed\":false}],\"foreignKeys\":[{\"name\":\"orders_user\",\"definition\":\"CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE\",\"columns\":[\"user_id\"],\"target\":{\"name\":\"users\"},\"targetColumns\":[\"id\"],\"onDelete\":\"cascade\",\"onUpdate\":\"restrict\"}],\"checks\":[],\"triggers\":[],\"estimatedRows\":3,\"collation\":\"utf8mb4_general_ci\"},\"after\":{\"name\":\"orders\",\"columns\":[{\"name\":\"id\",\"type\":\"int(11)\",\"nullable\":false,\"generator\":{\"kind\":\"auto-increment\"},\"definition\":\"`id` int(11) NOT NULL AUTO_INCREMENT\"},{\"name\":\"user_id\",\"type\":\"bigint\",\"nullable\":false,\"definition\":\"`user_id` bigint NOT NULL\"},{\"name\":\"item\",\"type\":\"varchar(20)\",\"nullable\":false,\"collation\":\"utf8mb4_general_ci\",\"definition\":\"`item` varchar(20) NOT NULL\"}],\"primaryKey\":{\"name\":\"PRIMARY\",\"columns\":[\"id\"],\"definition\":\"PRIMARY KEY (`id`)\"},\"indexes\":[{\"name\":\"orders_user\",\"definition\":\"KEY `orders_user` (`user_id`)\",\"columns\":[\"user_id\"],\"unique\":false,\"constraint\":false,\"computed\":false}],\"foreignKeys\":[{\"name\":\"orders_user\",\"definition\":\"CONSTRAINT `orders_user` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE\",\"columns\":[\"user_id\"],\"target\":{\"name\":\"users\"},\"targetColumns\":[\"id\"],\"onDelete\":\"cascade\",\"onUpdate\":\"restrict\"}],\"checks\":[],\"triggers\":[],\"estimatedRows\":3,\"collation\":\"utf8mb4_general_ci\"},\"roles\":{\"user_id\":\"reference\"}}],\"links\":[{\"before\":{\"table\":{\"name\":\"orders\"},\"columns\":[\"user_id\"],\"target\":{\"name\":\"users\"},\"targetColumns\":[\"id\"]},\"after\":{\"table\":{\"name\":\"orders\"},\"columns\":[\"user_id\"],\"target\":{\"name\":\"users\"},\"targetColumns\":[\"id\"]}}],\"tree\":[{\"table\":{\"name\":\"users\"},\"columns\":[\"id\"],\"declared\":false,\"children\":[{\"table\":{\"name\":\"orders\"},\"columns\":[\"user_id\"],\"declared\":false,\"children\":[]}]}],\"warnings\":[],\"notes\":[\"The old keys of users stay resolvable through the key map \\\"rekey:users\\\".\",\"Keys that are held outside these columns stay as they are: in JSON, in caches, in other systems, and in your own key maps.\",\"MySQL and MariaDB commit each schema change at once, and writes to these tables pause or fail until the end. \\\"keywright apply\\\" resumes after a failure; an ORM\'s migrator does not.\"]},\"dependents\":[]}','{\"step\":20,\"fingerprints\":{\"11\":\"yFIrhKz7lFGnPFst\",\"14\":\"Tyc1r9wnKlPry6G8\",\"19\":\"PD7Yxf6Plp1d4V9V\",\"20\":\"Hou68O7WKoGkPzMd\"},\"baseline\":{\"rows\":[2,3],\"links\":[{\"intact\":3,\"broken\":0}]}}',1798589841206,NULL);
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
(0x72656B65793A7573657273,0x31,0x393235393035333633383736373038333530,1),
(0x72656B65793A7573657273,0x32,0x393235393035333633383736373038333531,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_layouts` (
  `name` varbinary(512) NOT NULL,
  `layout` varbinary(255) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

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

/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `keywright_work_1` (
  `key_1` int(11) NOT NULL,
  `new_key` bigint(20) NOT NULL,
  PRIMARY KEY (`key_1`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `keywright_work_1` VALUES
(1,925905363876708350),
(2,925905363876708351);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `orders` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `user_id` int(11) NOT NULL,
  `item` varchar(20) NOT NULL,
  `keywright_new_1` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `orders_user` (`user_id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `orders` VALUES
(1,2,'relays',925905363876708351),
(2,1,'gears',925905363876708350),
(3,2,'tape',925905363876708351);
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_unicode_ci */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION' */ ;
/*!50003 CREATE*/ /*!50003 trigger `keywright_fence_1c168adb00d2_insert` before insert on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, 'Keywright is changing this table. Write again when it has finished.', @@session.sql_mode) 
*/;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_unicode_ci */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION' */ ;
/*!50003 CREATE*/ /*!50003 trigger `keywright_fence_1c168adb00d2_update` before update on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, 'Keywright is changing this table. Write again when it has finished.', @@session.sql_mode) 
*/;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_unicode_ci */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION' */ ;
/*!50003 CREATE*/ /*!50003 trigger `keywright_fence_1c168adb00d2_delete` before delete on `orders` for each row set @@session.sql_mode = if(@keywright_migrating is null, 'Keywright is changing this table. Write again when it has finished.', @@session.sql_mode) 
*/;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `users` (
  `id` bigint(20) NOT NULL,
  `name` varchar(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `users` VALUES
(925905363876708350,'Ada'),
(925905363876708351,'Grace');
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_unicode_ci */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION' */ ;
/*!50003 CREATE*/ /*!50003 trigger `keywright_fence_7dfb4cf67742_insert` before insert on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, 'Keywright is changing this table. Write again when it has finished.', @@session.sql_mode) 
*/;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_unicode_ci */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION' */ ;
/*!50003 CREATE*/ /*!50003 trigger `keywright_fence_7dfb4cf67742_update` before update on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, 'Keywright is changing this table. Write again when it has finished.', @@session.sql_mode) 
*/;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_unicode_ci */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION' */ ;
/*!50003 CREATE*/ /*!50003 trigger `keywright_fence_7dfb4cf67742_delete` before delete on `users` for each row set @@session.sql_mode = if(@keywright_migrating is null, 'Keywright is changing this table. Write again when it has finished.', @@session.sql_mode) 
*/;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

