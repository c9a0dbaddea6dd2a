import { z } from 'zod';

export const masterKeysSchema = z.object({
  masterKeyId: z.string().describe('The id of `POSTERN_MASTER_KEY`, which encrypts.'),
  previousMasterKeyId: z.string().nullable().describe('The id of `POSTERN_PREVIOUS_MASTER_KEY`, which only decrypts.'),
});

export const resealRequestSchema = z.strictObject({
  masterKeyId: z.string().describe('The key that you expect to be the current one.'),
  cursor: z
    .string()
    .regex(/^(table:\w+:\d+|ledgers:[\w-]*)$/, 'Give the nextCursor of the step before.')
    .optional(),
});

export const resealStepSchema = z.object({
  resealed: z.int().describe('How much this step found under the previous key.'),
  unreadable: z.int().describe('Values that neither key opens. They are left as they are.'),
  nextCursor: z.string().nullable(),
});

export const logStateSchema = z.object({
  webhooksToRebuild: z.int().describe('0 unless the log is being rebuilt.'),
  sizeBytes: z.int(),
});

export type LogState = z.infer<typeof logStateSchema>;
export type MasterKeys = z.infer<typeof masterKeysSchema>;
export type ResealStep = z.infer<typeof resealStepSchema>;
