import { z } from 'zod';
import { actorSchema } from './audit.ts';
import { name, time, timeInput } from './common.ts';
import { accessScopes } from './scopes.ts';
import { workspaceIdsInput, workspaceIdsView } from './workspace.ts';

export const newApiKeySchema = z.strictObject({
  name,
  scopes: z
    .array(z.enum(accessScopes))
    .min(1)
    .overwrite((scopes) => [...new Set(scopes)]),
  workspaceIds: workspaceIdsInput.optional().describe('Null means every workspace. By default, those of its maker.'),
  expiresAt: timeInput.nullable().default(null),
});

export const apiKeySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    key: z.string().optional().describe('Shown once, on creation.'),
    hint: z.string().describe('Its last four characters.'),
    scopes: z.array(z.enum(accessScopes)),
    workspaceIds: workspaceIdsView,
    createdBy: actorSchema,
    userId: z
      .string()
      .nullable()
      .describe('The user who answers for it: its maker, or the one behind the key that made it.'),
    expiresAt: time.nullable(),
    lastUsedAt: time.nullable().describe('To the minute.'),
    revokedAt: time.nullable(),
    createdAt: time,
  })
  .meta({ id: 'ApiKey' });

export type ApiKeyView = z.output<typeof apiKeySchema>;
