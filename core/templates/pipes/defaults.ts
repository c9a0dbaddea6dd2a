import { isObject, type Value, valueAt } from '../../payloads/value.ts';
import { TemplateError } from '../errors.ts';
import { describe, isEmpty, isTrue, required, textOf } from '../values.ts';
import { definePipe, lazy, optional, type Parameter } from './pipe.ts';

const table: Parameter<Value> = {
  name: 'table',
  read(argument) {
    const value = argument();
    if (isObject(value)) return value;
    throw new TemplateError(`table must be an object such as {paid: "green"}, not ${describe(value)}`);
  },
};

export const defaultPipes = {
  default: definePipe({
    description: 'The fallback if the value is missing, null or empty. 0 and false stay.',
    parameters: [lazy('fallback')],
    takesAbsent: true,
    apply: (input, [fallback], budget) => (isEmpty(input, budget) ? fallback() : input),
  }),
  required: definePipe({
    description: 'Fails the rendering if the value is missing, null or empty.',
    parameters: [],
    takesAbsent: true,
    apply: (input, _, budget) => required(input, budget),
  }),
  if: definePipe({
    description: 'Chooses by the value. Missing, null, empty, false and 0 choose the second, also as text.',
    parameters: [lazy('then'), optional(lazy('else'))],
    takesAbsent: true,
    apply: (input, [then, otherwise], budget) => (isTrue(input, budget) ? then() : otherwise?.()),
  }),
  lookup: definePipe({
    description: "The table's field that the value names.",
    parameters: [table],
    apply: (input, [fields], budget) => valueAt(fields, [textOf(input, budget)]),
  }),
};
