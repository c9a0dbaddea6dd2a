import { z } from 'zod';
import { pageQuery, time, timeInput } from './common.ts';

export const actorSchema = z
  .object({
    kind: z.enum(['user', 'key', 'admin']),
    id: z.string().describe("A user's or a key's id, or `admin`."),
    name: z.string().describe("A user's email or a key's name, as it was then."),
  })
  .meta({ id: 'Actor' });

export type Actor = z.output<typeof actorSchema>;

export const ADMIN_ACTOR: Actor = { kind: 'admin', id: 'admin', name: 'Admin key' };

export const auditEntrySchema = z
  .object({
    id: z.string(),
    actor: actorSchema,
    action: z.string().describe('As in `webhook.update` or `destination.rotate-secret`.'),
    target: z.object({ id: z.string(), name: z.string().nullable() }).nullable(),
    workspaceId: z.string().nullable().describe('Null for what concerns the whole organization.'),
    fields: z.array(z.string()).describe('The names of the fields that an update changed. Never their values.'),
    detail: z.string().nullable().describe('As in `from viewer to admin`.'),
    outcome: z.enum(['done', 'unknown']).describe('`unknown`: the request ended in a 503, and may have taken effect.'),
    requestId: z.string(),
    createdAt: time,
  })
  .meta({ id: 'AuditEntry' });

export type AuditEntryView = z.output<typeof auditEntrySchema>;

export const auditQuery = pageQuery.extend({
  workspaceId: z.string().optional().describe('The whole organization if left out.'),
  actorId: z.string().optional(),
  targetId: z.string().optional(),
  action: z.string().max(100).optional().describe('An action, or `webhook` for every action on webhooks.'),
  from: timeInput.optional(),
  to: timeInput.optional(),
});
