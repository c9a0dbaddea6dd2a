import { DAY_SECONDS, KiB, MiB } from './units.ts';

export const graphLimits = {
  nodes: 100,
  edges: 300,
  /** As JSON, with every default filled in. */
  bytes: 256 * KiB,
};

export const nodeLimits = {
  branches: 20,
  splitItems: 5000,
  delaySeconds: 30 * DAY_SECONDS,
  schemaBytes: 64 * KiB,
  schemaDepth: 50,
  listedErrors: 50,
  /** A record with more values is checked only up to its first error. */
  fullyListedValues: 10_000,
  httpFields: 200,
  httpReplyBytes: 256 * KiB,
  recipients: 50,
  emailBytes: MiB,
  promptBytes: MiB,
  modelReplyBytes: MiB,
  tools: 20,
  toolCalls: 20,
  /** Of one tool's answer, as the model gets it. */
  toolAnswerChars: 32 * KiB,
};

export const credentialLimits = {
  perWorkspace: 100,
  /** As JSON. */
  bytes: 8 * KiB,
};
