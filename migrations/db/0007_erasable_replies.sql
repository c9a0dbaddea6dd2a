ALTER TABLE `idempotency_keys` ADD `event_id` text;--> statement-breakpoint
CREATE INDEX `idempotency_keys_by_event` ON `idempotency_keys` (`event_id`);