CREATE TABLE `log_mark` (
	`id` integer PRIMARY KEY NOT NULL,
	`written_at` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `bulk_jobs` ADD `gaps` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `log_rebuild` integer;--> statement-breakpoint
CREATE INDEX `webhooks_rebuilding` ON `webhooks` (`workspace_id`) WHERE log_rebuild IS NOT NULL;--> statement-breakpoint
ALTER TABLE `workspaces` ADD `log_dropped_before` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
-- The log has new tables, which each existing ledger fills again.
UPDATE `webhooks` SET `log_rebuild` = 0;
