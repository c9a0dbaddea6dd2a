import { z } from 'zod';
import { name, time, timeInput } from './common.ts';
import { accessScopes } from './scopes.ts';

export const newApiKeySchema = z.strictObject({
  name,
  scopes: z
    .array(z.enum(accessScopes))
    .min(1)
    .overwrite((scopes) => [...new Set(scopes)]),
  expiresAt: timeInput.nullable().default(null),
});

export const apiKeySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    key: z.string().optional().describe('Shown once, on creation.'),
    hint: z.string().describe('Its last four characters.'),
    scopes: z.array(z.enum(accessScopes)),
    expiresAt: time.nullable(),
    lastUsedAt: time.nullable().describe('To the minute.'),
    revokedAt: time.nullable(),
    createdAt: time,
  })
  .meta({ id: 'ApiKey' });

export type ApiKeyView = z.output<typeof apiKeySchema>;
