import { z } from 'zod';
import { blankAsNull } from '../../api/common.ts';
import { jsonSchemaSchema } from '../json-schema/schema.ts';
import { defineNode, template } from './node.ts';

const answer = (status: number) =>
  z
    .strictObject({
      status: z.int().min(200).max(599).default(status).describe('The HTTP status.'),
      body: blankAsNull(template('json')).default(null).describe("JSON. Null gives Postern's own."),
    })
    .prefault({});

export const validator = defineNode({
  label: 'Schema Validator',
  description: 'Checks a record against a JSON Schema, and can answer the sender with the verdict.',
  settings: z.strictObject({
    schema: jsonSchemaSchema.describe('A JSON Schema.'),
    accepted: answer(200).describe('The `status` and `body` of a sync response to a record that fits.'),
    rejected: answer(422).describe('The `status` and `body` of a sync response to one that does not.'),
    holdDestinations: z
      .boolean()
      .default(false)
      .describe('True: the destinations get an event only once it is accepted.'),
  }),
  ports: () => ['out', 'rejected'],
});
