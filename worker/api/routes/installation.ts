import {
  logStateSchema,
  masterKeysSchema,
  resealRequestSchema,
  resealStepSchema,
} from '../../../core/api/installation.ts';
import { logBytes } from '../../database.ts';
import type { Env } from '../../env.ts';
import { continueRebuild, startRebuild, webhooksToRebuild } from '../../log/rebuild.ts';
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

const logState = async (env: Env) => ({
  webhooksToRebuild: await webhooksToRebuild(env),
  sizeBytes: await logBytes(env),
});

const log = operation({
  route: 'GET /installation/log',
  summary: "The log's size, and what is left of a rebuild",
  scope: 'admin',
  response: logStateSchema,
  handle: ({ env }) => logState(env),
});

const rebuildLog = operation({
  route: 'POST /installation/rebuild-log',
  summary: 'Rebuild the log from the ledgers',
  description: 'It runs in the background, and starts again if one is under way. Bulk jobs wait until it ends.',
  scope: 'admin',
  response: logStateSchema,
  status: 202,
  async handle({ env, background, now }) {
    await startRebuild(env, now);
    const state = await logState(env);
    background.waitUntil(
      continueRebuild(env).catch((error: unknown) => console.error('The rebuild is left for cron to start.', error)),
    );
    return state;
  },
});

export const installationOperations = [masterKeys, reseal, log, rebuildLog];
