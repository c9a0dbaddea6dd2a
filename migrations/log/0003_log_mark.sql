CREATE TABLE `log_mark` (
	`id` integer PRIMARY KEY NOT NULL,
	`written_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `event_index_failed` ON `event_index` (`workspace_id`,`ended_at`) WHERE status = 'failed';