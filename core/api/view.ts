import { z } from 'zod';
import { rowLimits, textLimits } from '../limits.ts';
import { rowOperatorNames, rowOperators } from '../rows/operators.ts';
import { name, pageOf, pageQuery, time } from './common.ts';
import { columnSchema } from './data-source.ts';
import { destinationViewSchema } from './destination.ts';

const storable = z.string().refine((text) => !/[\0\p{Cs}]/u.test(text), 'must not hold a NUL or half a character');

/** Never trimmed: a space is part of the name. */
const identifier = storable.min(1, 'must not be empty').max(textLimits.identifier);

const scalar = z.union([storable, z.number(), z.boolean()], { error: 'must be text, a number, true or false' });
export type Scalar = z.output<typeof scalar>;

export const keySchema = z
  .union([scalar, z.array(scalar).min(1)], { error: 'must be a value, or a list of values for a composite key' })
  .meta({ id: 'RowKey' });
export type Key = z.output<typeof keySchema>;

export const keysSchema = z
  .array(keySchema)
  .max(rowLimits.rowsPerSend, `must be at most ${rowLimits.rowsPerSend} rows`);

const conditionFields = z.strictObject({
  column: identifier,
  op: z.enum(rowOperatorNames, { error: `must be one of ${rowOperatorNames.join(', ')}` }),
  value: z
    .union([scalar, z.null(), z.array(scalar.nullable()).max(rowLimits.listEntries)], {
      error: `must be text, a number, true, false, null, or a list of at most ${rowLimits.listEntries} of those`,
    })
    .optional(),
});

export type RowCondition = z.output<typeof conditionFields>;

function valueProblem({ op, value }: RowCondition) {
  const { takes } = rowOperators[op];
  if (takes === 'nothing') return value === undefined || value === null ? undefined : `must be left out for ${op}`;
  if ([value].flat().some((each) => String(each).length > rowLimits.valueCharacters)) {
    return `must be at most ${rowLimits.valueCharacters} characters`;
  }
  if (takes === 'list') return Array.isArray(value) ? undefined : `must be a list for ${op}`;
  if (value === undefined) return 'is required';
  if (Array.isArray(value)) return `must be a single value for ${op}`;
  if (op === 'eq' || op === 'ne') return undefined;
  return value === null || value === '' ? `must not be empty for ${op}` : undefined;
}

const conditionSchema = conditionFields
  .superRefine((condition, context) => {
    const message = valueProblem(condition);
    if (message) context.addIssue({ code: 'custom', path: ['value'], message });
  })
  .meta({ id: 'RowCondition' });

export const rowFilterSchema = z.array(conditionSchema).max(rowLimits.conditions).describe('All must hold.');

const sortSchema = z
  .strictObject({ column: identifier, direction: z.enum(['asc', 'desc']).default('asc') })
  .meta({ id: 'RowSort' });
export type RowSort = z.output<typeof sortSchema>;

const sortsSchema = z.array(sortSchema).max(rowLimits.sortColumns).describe('NULL comes last either way.');

const columnsSchema = z
  .array(identifier)
  .min(1, 'must name at least one column')
  .max(rowLimits.columns)
  .refine((columns) => new Set(columns).size === columns.length, 'names a column twice');

export const viewSettingsSchema = z.strictObject({
  name,
  columns: columnsSchema,
  filter: rowFilterSchema
    .default([])
    .describe('No row outside it is shown or sent. It may use any column of the table.'),
  sort: sortsSchema.default([]),
});

export type ViewSettings = z.output<typeof viewSettingsSchema>;

export const tableFields = {
  table: identifier,
  schema: identifier.nullable().optional().describe('In PostgreSQL; `public` if left out.'),
};

export const newViewSchema = viewSettingsSchema
  .extend({
    dataSourceId: z.string(),
    ...tableFields,
    columns: columnsSchema.optional().describe('If left out, those that the table has now.'),
  })
  .meta({ id: 'NewView' });

export const viewSchema = z
  .object({
    id: z.string(),
    workspaceId: z.string(),
    dataSourceId: z.string(),
    webhookId: z.string().describe('Holds its destinations, events and deliveries.'),
    schema: z.string().nullable(),
    table: z.string(),
    ...viewSettingsSchema.shape,
    destinations: z.array(destinationViewSchema),
    revision: z.int().describe('Send it as `If-Match` to change only what you have seen.'),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: 'View' });

export type View = z.output<typeof viewSchema>;

export const rowQuerySchema = z.strictObject({
  filter: rowFilterSchema.default([]).describe("On top of the view's own."),
  sort: sortsSchema.default([]).describe("Goes before the view's own."),
  keys: keysSchema.optional().describe('Only these rows. `total` then says how many of them a send would find.'),
  except: keysSchema.optional().describe('Rows to leave out.'),
  limit: pageQuery.shape.limit,
  cursor: z
    .string()
    .regex(/^\d{1,12}$/, 'is not a cursor')
    .optional()
    .describe('The `nextCursor` of the page before.'),
});

const rowSchema = z.object({
  key: keySchema.nullable().describe('What to put in `keys` to send this row. Null if it has none.'),
  values: z.record(z.string(), z.unknown()).describe('As a send gives them.'),
  cut: z.array(z.string()).describe('The columns of which only the start is given. A send has all of it.'),
});

export const rowPageSchema = pageOf(rowSchema)
  .extend({
    total: z.int().describe('The rows that match.'),
    totalIsExact: z.boolean().describe(`False if there are more than ${rowLimits.countedRows}.`),
    columns: z.array(columnSchema),
    whyNoTicks: z.string().nullable().describe('Set if the table has no primary key.'),
  })
  .meta({ id: 'RowPage' });

export type RowPage = z.output<typeof rowPageSchema>;
