import { z } from 'zod';
import { runLimits, textLimits } from '../limits.ts';
import { templateSchema } from '../templates/schema.ts';

export const paramsSchema = z
  .record(
    z
      .string()
      .regex(
        new RegExp(`^[A-Za-z]\\w{0,${textLimits.paramName - 1}}$`),
        `must be a letter, then up to ${textLimits.paramName - 1} letters, digits or underscores`,
      ),
    templateSchema('text').trim().nullable(),
  )
  .transform((all) => Object.fromEntries(Object.entries(all).filter((entry): entry is [string, string] => !!entry[1])))
  .refine((all) => Object.keys(all).length <= runLimits.params, `must be at most ${runLimits.params}`);
