import { z } from 'zod';

export const providerSchema = z
  .object({
    name: z.string(),
    title: z.string(),
    setup: z.string().describe('Where to find the secret.'),
    testedAgainst: z.enum(['sdk', 'vector', 'description']),
    dedupWindowSeconds: z.int(),
    options: z
      .record(z.string(), z.unknown())
      .nullable()
      .describe('The JSON Schema of its own fields in `verification`.'),
    secretOptions: z.array(z.string()),
  })
  .meta({ id: 'Provider' });

export type ProviderView = z.output<typeof providerSchema>;

export const exampleSchema = z
  .object({
    name: z.string(),
    title: z.string(),
    description: z.string(),
    provider: z.string().nullable(),
    headers: z.record(z.string(), z.string()),
    body: z.string(),
  })
  .meta({ id: 'Example' });

export type ExampleView = z.output<typeof exampleSchema>;
