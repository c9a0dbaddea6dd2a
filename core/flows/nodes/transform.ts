import { z } from 'zod';
import { parseJson } from '../../payloads/value.ts';
import { render } from '../../templates/index.ts';
import { defineNode, template } from './node.ts';

export const transform = defineNode({
  label: 'Transform',
  description: 'Makes a new record from a JSON template.',
  settings: z.strictObject({
    template: template('json').regex(/\S/, 'must not be empty').describe('The record that goes on.'),
  }),
  run: (settings, scope) => ({ kind: 'next', record: parseJson(render(settings.template, scope, 'json')) }),
});
