import { z } from 'zod';
import { filterLimits } from '../limits.ts';
import { Budget } from '../templates/budget.ts';
import { shorten } from '../templates/errors.ts';
import type { Home } from '../templates/references.ts';
import { templateSchema } from '../templates/schema.ts';
import { severities } from '../templates/scope.ts';
import { type OperatorName, operators } from './operators.ts';

type Single = string | number | boolean | null;
export type Comparison = { path: string; op: OperatorName; value: Single | Single[] };
export type Condition = Comparison | { all: Condition[] } | { any: Condition[] } | { not: Condition };

const { conditions: mostConditions, nestingLevels, listEntries, textChars } = filterLimits;
const GROUPS = ['all', 'any', 'not'] as const;
const COMPARISON_FIELDS = ['path', 'op', 'value'] as const;

const oneOf = <const Name extends string>(what: string, names: readonly Name[]) =>
  z.enum(names, {
    error: ({ input }) =>
      `${typeof input === 'string' ? `"${shorten(input)}"` : 'This'} is not ${what}. Use one of ${names.join(', ')}`,
  });

const text = z.string().max(textChars, `Can have at most ${textChars} characters`);
const listOf = <Entry extends z.ZodType>(entry: Entry) =>
  z.array(entry).max(listEntries, `Can have at most ${listEntries} entries`);
const names = listOf(text.trim().min(1, 'Cannot be empty'));

const singles = [text, z.number(), z.boolean(), z.null()] as const;
const value = z.union([...singles, listOf(z.union(singles)).min(1, 'Needs at least one entry')], {
  error: `Must be text, a number, true, false, null, or a list of at most ${listEntries} of those`,
});

function conditionIn(home: Home) {
  const path = templateSchema('expression', home, text);
  const group = z.array(z.lazy(() => condition)).min(1, 'Needs at least one condition');

  // One object with optional fields, since a union of the four shapes could only say that none of them fits.
  const condition: z.ZodType<Condition, Condition> = z
    .strictObject({
      path: path.optional().describe('What to read: a template expression without braces, such as `payload.total`.'),
      op: oneOf('an operator', Object.keys(operators) as OperatorName[]).optional(),
      value: value
        .optional()
        .describe('What to compare with: a list for `in` and `not_in`, true or false for `exists`.'),
      all: group.optional().describe('Holds if all of these do.'),
      any: group.optional().describe('Holds if one of these does.'),
      not: z.lazy(() => condition).optional(),
    })
    .superRefine((fields, context) => {
      const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
      const [kind, other] = [...GROUPS, ...COMPARISON_FIELDS].filter((field) => fields[field] !== undefined);

      if (GROUPS.some((name) => name === kind)) {
        if (other) refuse(other, `Cannot stand beside "${kind}". Put it in a condition of its own`);
        return;
      }
      for (const field of COMPARISON_FIELDS) {
        if (fields[field] === undefined)
          refuse(field, 'Is required: a condition has path, op and value, or all, any or not');
      }
      if (fields.op === undefined || fields.value === undefined) return;
      const problem = operators[fields.op].problem(fields.value, new Budget());
      if (problem) refuse('value', `For ${fields.op}, the value ${problem}`);
    })
    .meta({
      id: home === 'flow' ? 'FlowCondition' : 'Condition',
      description: 'A comparison (`path`, `op` and `value`), or exactly one of `all`, `any` and `not`.',
    }) as z.ZodType<Condition, Condition>;
  return condition;
}

/** Goes level by level over the unchecked input, because checking it is recursive. */
function sizeProblem(input: unknown): string | undefined {
  let level = Array.isArray(input) ? input : [];
  let count = 0;
  for (let depth = 1; level.length > 0; depth++) {
    count += level.length;
    if (count > mostConditions) return `A filter can have at most ${mostConditions} conditions, groups included`;
    if (depth > nestingLevels) return `Conditions can nest at most ${nestingLevels} levels deep`;
    level = level.flatMap((entry) => GROUPS.flatMap((name) => entry?.[name] ?? []));
  }
  return undefined;
}

const conditionsIn = (home: Home) =>
  z.preprocess(
    (input: Condition[], context) => {
      const problem = sizeProblem(input);
      if (problem) context.addIssue(problem);
      return input;
    },
    z.array(conditionIn(home)),
  );

const filterIn = (home: Home) =>
  z
    .strictObject({
      eventTypes: names.default([]).describe('Event types to take, such as `order.*`. Empty takes all.'),
      severities: listOf(oneOf('a severity', severities)).default([]).describe('Severities to take. Empty takes all.'),
      categories: names.default([]).describe('Categories to take. Empty takes all.'),
      conditions: conditionsIn(home).default([]).describe('Conditions that must all hold.'),
    })
    .describe('Which events to take. An event must pass all four lists.');

export const filterSchema = filterIn('settings');
export const flowFilterSchema = filterIn('flow');

export type Filter = z.output<typeof filterSchema>;
