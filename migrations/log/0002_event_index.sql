-- Ledgers fill `event_index` again. Cron empties the tables `events` and `rollups`, and then drops them.
CREATE TABLE `event_index` (
	`workspace_id` text NOT NULL,
	`id` text NOT NULL,
	`webhook_id` text NOT NULL,
	`received_at` integer NOT NULL,
	`counts` text,
	`stamp` integer NOT NULL,
	`status` text NOT NULL,
	`reason` text,
	`source` text NOT NULL,
	`test` integer NOT NULL,
	`type` text,
	`severity` text NOT NULL,
	`category` text,
	`sender_id` text,
	`content_type` text,
	`size_bytes` integer NOT NULL,
	`ended_at` integer,
	`expired` integer NOT NULL,
	`troubled` integer NOT NULL,
	`deliveries` text NOT NULL,
	`runs` text,
	`correlation_id` text,
	PRIMARY KEY(`workspace_id`, `id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `event_index_by_webhook` ON `event_index` (`webhook_id`,`id`);--> statement-breakpoint
CREATE INDEX `event_index_troubled` ON `event_index` (`workspace_id`,`id`) WHERE troubled = 1;--> statement-breakpoint
CREATE INDEX `event_index_troubled_by_webhook` ON `event_index` (`workspace_id`,`webhook_id`,`id`) WHERE troubled = 1;--> statement-breakpoint
CREATE INDEX `event_index_with_runs` ON `event_index` (`workspace_id`,`id`) WHERE runs IS NOT NULL;--> statement-breakpoint
CREATE INDEX `event_index_by_correlation` ON `event_index` (`correlation_id`) WHERE correlation_id IS NOT NULL;--> statement-breakpoint
CREATE TABLE `minute_counts` (
	`workspace_id` text NOT NULL,
	`starts_at` integer NOT NULL,
	`webhook_id` text NOT NULL,
	`stamp` integer NOT NULL,
	`sums` text NOT NULL,
	PRIMARY KEY(`workspace_id`, `starts_at`, `webhook_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `minute_counts_by_webhook` ON `minute_counts` (`webhook_id`,`starts_at`);--> statement-breakpoint
CREATE TABLE `count_rollups` (
	`scope_id` text NOT NULL,
	`span_ms` integer NOT NULL,
	`starts_at` integer NOT NULL,
	`workspace_id` text NOT NULL,
	`sums` text NOT NULL,
	PRIMARY KEY(`scope_id`, `span_ms`, `starts_at`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `count_rollups_by_workspace` ON `count_rollups` (`workspace_id`,`span_ms`,`starts_at`);--> statement-breakpoint
-- Counts are kept by the minute for two days, and by the hour before that. A workspace's totals follow from its webhooks'.
INSERT INTO `minute_counts` (`workspace_id`, `starts_at`, `webhook_id`, `stamp`, `sums`)
SELECT `workspace_id`, `starts_at`, `webhook_id`, `stamp`, `sums` FROM `rollups`
WHERE `webhook_id` != `workspace_id`
  AND `span_ms` = iif(`starts_at` >= (unixepoch() / 3600 - 47) * 3600000, 60000, 3600000);
