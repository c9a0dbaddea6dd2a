CREATE TABLE `data_sources` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`name` text NOT NULL,
	`place` text NOT NULL,
	`sealed` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `data_sources_by_workspace` ON `data_sources` (`workspace_id`,`id`);--> statement-breakpoint
CREATE TABLE `row_sends` (
	`id` text PRIMARY KEY NOT NULL,
	`view_id` text NOT NULL,
	`destination_id` text NOT NULL,
	`test` integer NOT NULL,
	`send_order` text,
	`status` text NOT NULL,
	`reason` text,
	`row_count` integer,
	`size_bytes` integer,
	`missing_count` integer DEFAULT 0 NOT NULL,
	`missing_keys` text DEFAULT '[]' NOT NULL,
	`object_key` text,
	`event_seq` integer,
	`created_by` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`view_id`) REFERENCES `views`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `row_sends_by_view` ON `row_sends` (`view_id`,`id`);--> statement-breakpoint
CREATE INDEX `row_sends_unfinished` ON `row_sends` (`updated_at`) WHERE status IN ('queued', 'reading', 'sending');--> statement-breakpoint
CREATE TABLE `views` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`data_source_id` text NOT NULL,
	`webhook_id` text NOT NULL,
	`schema_name` text,
	`table_name` text NOT NULL,
	`settings` text NOT NULL,
	`revision` integer DEFAULT 1 NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`data_source_id`) REFERENCES `data_sources`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`webhook_id`) REFERENCES `webhooks`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `views_webhook_id_unique` ON `views` (`webhook_id`);--> statement-breakpoint
CREATE INDEX `views_by_workspace` ON `views` (`workspace_id`,`id`);