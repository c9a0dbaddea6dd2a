CREATE TABLE `events` (
	`id` text NOT NULL,
	`webhook_id` text NOT NULL,
	`workspace_id` text NOT NULL,
	`stamp` integer NOT NULL,
	`status` text NOT NULL,
	`reason` text,
	`source` text NOT NULL,
	`test` integer DEFAULT false NOT NULL,
	`type` text,
	`severity` text NOT NULL,
	`category` text,
	`sender_id` text,
	`content_type` text,
	`size_bytes` integer NOT NULL,
	`received_at` integer NOT NULL,
	`ended_at` integer,
	`expired` integer NOT NULL,
	`troubled` integer NOT NULL,
	`deliveries` text NOT NULL,
	`runs` text,
	`correlation_id` text,
	PRIMARY KEY(`webhook_id`, `id`)
);
--> statement-breakpoint
CREATE INDEX `events_by_workspace` ON `events` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `events_troubled` ON `events` (`workspace_id`,`id`) WHERE troubled = 1;--> statement-breakpoint
CREATE INDEX `events_with_runs` ON `events` (`workspace_id`,`id`) WHERE runs IS NOT NULL;--> statement-breakpoint
CREATE INDEX `events_by_correlation` ON `events` (`correlation_id`) WHERE correlation_id IS NOT NULL;--> statement-breakpoint
CREATE TABLE `rollups` (
	`webhook_id` text NOT NULL,
	`span_ms` integer NOT NULL,
	`starts_at` integer NOT NULL,
	`workspace_id` text NOT NULL,
	`stamp` integer NOT NULL,
	`sums` text NOT NULL,
	PRIMARY KEY(`webhook_id`, `span_ms`, `starts_at`)
);
--> statement-breakpoint
CREATE INDEX `rollups_by_workspace` ON `rollups` (`workspace_id`,`span_ms`,`starts_at`);