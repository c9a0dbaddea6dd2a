// What goes with a workspace or a member, for showing before the deletion.
import { z } from 'zod';

const effectTitles = {
  signingSecret: 'Signing secrets that are deleted',
  credential: 'Credentials that are deleted',
  dataSource: 'Data sources that are disconnected',
  apiKey: 'API keys that are revoked',
  invitation: 'Invitations that stop working',
  resetLink: 'Reset links that stop working',
  member: 'Members who are left without a workspace',
  account: 'Account that is deleted',
};

type Kind = keyof typeof effectTitles;

export const deletionSchema = z
  .object({
    effects: z.array(
      z.object({
        kind: z.enum(Object.keys(effectTitles) as [Kind, ...Kind[]]),
        count: z.int(),
        names: z.array(z.string()).describe('Names or emails. Empty if you lack the scope that lists this kind.'),
      }),
    ),
  })
  .meta({ id: 'Deletion' });

export type Deletion = z.output<typeof deletionSchema>;

/** For a member who is removed with `revokeKeys=false`. */
export const withoutKeys = (effects: Deletion['effects']) => effects.filter(({ kind }) => kind !== 'apiKey');

/** One line for each kind. */
export const describeEffects = (effects: Deletion['effects']) =>
  effects.map(({ kind, count, names }) => `${effectTitles[kind]}: ${names.join(', ') || count}`);
