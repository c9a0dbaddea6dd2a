import { z } from 'zod';
import { textLimits } from '../limits.ts';
import { MASK } from '../secrets/mask.ts';
import { unmaskedSecret } from './common.ts';

export const authSchema = z
  .discriminatedUnion(
    'type',
    [
      z.strictObject({
        type: z.literal('basic'),
        username: z
          .string()
          .trim()
          .max(textLimits.username)
          .regex(/^[^:]*$/, 'must not hold a colon'),
        password: z
          .string()
          .max(textLimits.secret)
          .refine((value) => value !== MASK, 'is the mask, not the password'),
      }),
      z.strictObject({
        type: z.literal('bearer'),
        token: unmaskedSecret
          .overwrite((token) => token.replace(/^Bearer\s+/i, ''))
          .regex(/^[ -~]+$/, 'must be printable ASCII on one line'),
      }),
      z.strictObject({
        type: z.literal('oauth2'),
        tokenUrl: z.string().trim().max(textLimits.url),
        clientId: z.string().trim().min(1).max(textLimits.username),
        clientSecret: unmaskedSecret,
        scope: z.string().trim().max(textLimits.scope).nullable().default(null),
        audience: z.string().trim().max(textLimits.scope).nullable().default(null),
        credentialsIn: z.enum(['header', 'body']).default('header').describe('Where the token endpoint expects them.'),
      }),
    ],
    { error: 'must be basic, bearer or oauth2' },
  )
  .meta({ id: 'DestinationAuth' });

export type Auth = z.output<typeof authSchema>;

/** The fields of each type that hold its secret. A user name is often an API key. */
export const authSecretFields = {
  basic: ['username', 'password'],
  bearer: ['token'],
  oauth2: ['clientSecret'],
} as const;

export const maskAuth = (auth: Auth): Auth => ({
  ...auth,
  ...Object.fromEntries(authSecretFields[auth.type].map((field) => [field, MASK])),
});
