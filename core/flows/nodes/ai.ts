import { z } from 'zod';
import { blankAsNull } from '../../api/common.ts';
import { nodeLimits, textLimits } from '../../limits.ts';
import { jsonSchemaSchema } from '../json-schema/schema.ts';
import { credentialOf, defineNode, refuse, repeatsIn, retryWith, template, timeoutSeconds, webhookId } from './node.ts';

const objectSchema = jsonSchemaSchema.refine((schema) => schema['type'] === 'object', 'must have "type": "object"');

const tool = z.strictObject({
  webhookId: webhookId.describe("The webhook that gets the model's arguments as its payload."),
  name: z
    .string()
    .trim()
    .regex(
      new RegExp(`^[A-Za-z][\\w-]{0,${textLimits.nodeId - 1}}$`),
      `must be up to ${textLimits.nodeId} letters, digits, _ and -, starting with a letter`,
    )
    .describe('What the model calls it.'),
  description: z
    .string()
    .trim()
    .max(textLimits.toolDescription)
    .default('')
    .describe('Tells the model when to call it.'),
  inputSchema: objectSchema.default({ type: 'object' }).describe('A JSON Schema for the arguments.'),
  enabled: z.boolean().default(true).describe('False: the model is not offered it.'),
});

const settings = z
  .strictObject({
    credential: blankAsNull(credentialOf('anthropic', 'openai'))
      .default(null)
      .describe('The provider. Null means Workers AI.'),
    model: z
      .string({ error: 'must name a model' })
      .trim()
      .min(1, 'must name a model')
      .max(textLimits.modelName)
      .describe("The provider's name for the model."),
    instructions: template('text').default('').describe('The system prompt.'),
    prompt: template('text')
      .regex(/\S/, 'must not be empty')
      .default('{{payload}}')
      .describe('What the model is asked.'),
    outputSchema: objectSchema
      .nullable()
      .default(null)
      .describe('A JSON Schema for the answer. Null gives `{"text":…}`.'),
    tools: z.array(tool).max(nodeLimits.tools).default([]).describe('Webhooks that the model may call.'),
    maxToolCalls: z.int().min(1).max(nodeLimits.toolCalls).default(5).describe('For one answer.'),
    maxOutputTokens: z.int().min(1).max(nodeLimits.outputTokens).default(2048).describe('For each reply of the model.'),
    temperature: z.number().min(0).max(2).nullable().default(null).describe("Null leaves the provider's own."),
    timeoutSeconds: timeoutSeconds(50),
  })
  .superRefine(({ tools }, context) => {
    for (const index of repeatsIn(tools.map(({ name }) => name)))
      refuse(context, ['tools', index, 'name'], 'is used twice');
  });

export type AiSettings = z.output<typeof settings>;

export const ai = defineNode({
  label: 'AI',
  description: 'Asks a model, and sends on its answer.',
  settings,
  effect: {
    retry: retryWith({
      delaySeconds: 2,
      maxRetries: 3,
      maxTotalSeconds: null,
      retryOn: [408, 429, '5xx', 'no-answer'],
    }),
    stepSeconds: (own) => own.timeoutSeconds,
  },
});
