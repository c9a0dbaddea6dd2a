import { masterKeysSchema, resealRequestSchema, resealStepSchema } from '../../../core/api/installation.ts';
import { resealStep } from '../../rotation/step.ts';
import { keysOf } from '../../settings/seal.ts';
import { operation } from '../operation.ts';

const masterKeys = operation({
  route: 'GET /installation/master-keys',
  summary: 'Which master keys are in use',
  scope: 'admin',
  response: masterKeysSchema,
  async handle({ env }) {
    const { current, previous } = await keysOf(env);
    return { masterKeyId: current.id, previousMasterKeyId: previous?.id ?? null };
  },
});

const reseal = operation({
  route: 'POST /installation/reseal',
  summary: 'Re-encrypt some stored secrets with the current master key',
  description:
    'One step of `postern rotate master-key`. Follow `nextCursor` to the end for one pass. ' +
    'After a pass in which every `resealed` was 0, nothing needs the previous key.',
  scope: 'admin',
  body: resealRequestSchema,
  response: resealStepSchema,
  handle: ({ env, body }) => resealStep(env, body.masterKeyId, body.cursor),
});

export const installationOperations = [masterKeys, reseal];
