ALTER TABLE `events` ADD `test` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `events` ADD `runs` text;--> statement-breakpoint
ALTER TABLE `events` ADD `correlation_id` text;--> statement-breakpoint
CREATE INDEX `events_with_runs` ON `events` (`workspace_id`,`id`) WHERE runs IS NOT NULL;--> statement-breakpoint
CREATE INDEX `events_by_correlation` ON `events` (`correlation_id`) WHERE correlation_id IS NOT NULL;