CREATE TABLE `credentials` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`name` text NOT NULL,
	`settings` text NOT NULL,
	`sealed` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `credentials_by_name` ON `credentials` (`workspace_id`,`name`);--> statement-breakpoint
CREATE TABLE `flow_links` (
	`id` text PRIMARY KEY NOT NULL,
	`source_id` text NOT NULL,
	`source_node_id` text NOT NULL,
	`target_id` text NOT NULL,
	`mode` text NOT NULL,
	`timeout_seconds` integer NOT NULL,
	`enabled` integer NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`source_id`) REFERENCES `webhooks`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`target_id`) REFERENCES `webhooks`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `flow_links_by_source` ON `flow_links` (`source_id`,`source_node_id`,`target_id`);--> statement-breakpoint
CREATE INDEX `flow_links_by_target` ON `flow_links` (`target_id`);--> statement-breakpoint
CREATE TABLE `flows` (
	`webhook_id` text PRIMARY KEY NOT NULL,
	`version` integer NOT NULL,
	`graph` text NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`webhook_id`) REFERENCES `webhooks`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `link_calls` (
	`organization_id` text PRIMARY KEY NOT NULL,
	`minute` integer NOT NULL,
	`calls` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `webhooks` ADD `of_view` integer DEFAULT false NOT NULL;