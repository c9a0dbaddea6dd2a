INSERT INTO organizations (id, name, created_at) VALUES ('org_default', 'Default', unixepoch() * 1000);
--> statement-breakpoint
INSERT INTO workspaces (id, organization_id, name, is_default, created_at) VALUES ('ws_default', 'org_default', 'Default', 1, unixepoch() * 1000);
