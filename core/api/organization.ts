import { z } from 'zod';
import { type Preset, presets } from '../limits.ts';
import { email } from './account.ts';
import { actorSchema } from './audit.ts';
import { name, time } from './common.ts';
import { roles } from './scopes.ts';
import { workspaceIdsInput, workspaceIdsView } from './workspace.ts';

const preset = z
  .enum(Object.keys(presets) as [Preset, ...Preset[]])
  .describe('The limits on calls between its webhooks.');

export const organizationSchema = z.strictObject({ name, preset: preset.default('enterprise') });

export const organizationPatchSchema = z.strictObject({ name: name.optional(), preset: preset.optional() });

export const organizationViewSchema = z
  .object({ id: z.string(), name: z.string(), preset, createdAt: time })
  .meta({ id: 'Organization' });

const role = z.enum(roles);

export const memberPatchSchema = z.strictObject({
  role: role.optional(),
  workspaceIds: workspaceIdsInput.optional().describe('Null means every workspace, which an owner always has.'),
});

export const removeMemberQuery = z.strictObject({
  revokeKeys: z.stringbool().default(true).describe('False: their keys go on working, and you answer for them.'),
});

export const memberSchema = z
  .object({
    id: z.string(),
    userId: z.string(),
    name: z.string(),
    email: z.string(),
    role,
    workspaceIds: workspaceIdsView,
    activeKeys: z.int().describe('How many keys their removal would revoke.'),
    createdAt: time,
  })
  .meta({ id: 'Member' });

export const newInvitationSchema = z.strictObject({
  email,
  role: role.default('member'),
  workspaceIds: workspaceIdsInput.optional().describe("Null means every workspace. By default, the inviter's."),
});

export const invitationSchema = z
  .object({
    id: z.string(),
    url: z.string().optional().describe('Shown once, on creation.'),
    email: z.string(),
    role,
    workspaceIds: workspaceIdsView,
    createdBy: actorSchema,
    expiresAt: time,
    createdAt: time,
  })
  .meta({ id: 'Invitation' });

export type OrganizationView = z.output<typeof organizationViewSchema>;
export type MemberView = z.output<typeof memberSchema>;
export type InvitationView = z.output<typeof invitationSchema>;
