// A cursor that no page could have given is refused, since reading from it would skip or repeat rows unnoticed.
import { z } from 'zod';
import { invalidInput } from '../errors.ts';

const MESSAGE = 'must be the nextCursor of an earlier page of this list';

export const badCursor = () => invalidInput([{ path: 'cursor', message: MESSAGE }]);

/** For a list that is paged by position. */
export const numberCursor = z
  .string()
  .regex(/^[1-9]\d{0,11}$/, MESSAGE)
  .transform(Number)
  .optional()
  .describe('The `nextCursor` of the page before.');
