import { z } from 'zod';
import { messageSchemaIn } from '../../formats/message.ts';
import { credentialOf, defineNode, retryWith, timeoutSeconds } from './node.ts';

export const chat = defineNode({
  label: 'Chat message',
  description: 'Posts to Slack, Discord, Mattermost or Teams.',
  settings: z.strictObject({
    format: z.enum(['slack', 'discord', 'mattermost', 'teams']).default('slack').describe('The service.'),
    credential: credentialOf('chat').describe("The credential with the channel's URL."),
    message: messageSchemaIn('flow')
      .prefault({})
      .describe('`title`, `text` and `fields`. By default, from the record.'),
    timeoutSeconds: timeoutSeconds(15),
  }),
  effect: {
    retry: retryWith({
      delaySeconds: 5,
      maxRetries: 10,
      maxTotalSeconds: null,
      retryOn: [408, 429, '5xx', 'no-answer'],
    }),
    stepSeconds: (settings) => settings.timeoutSeconds,
  },
});
