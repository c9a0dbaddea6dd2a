CREATE TABLE `sealed_flow_keys` (
	`webhook_id` text NOT NULL,
	`flow_key` integer NOT NULL,
	`sealed` text NOT NULL,
	PRIMARY KEY(`webhook_id`, `flow_key`),
	FOREIGN KEY (`webhook_id`) REFERENCES `webhooks`(`id`) ON UPDATE no action ON DELETE no action
);
