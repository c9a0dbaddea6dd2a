import { z } from 'zod';
import { textLimits } from '../limits.ts';
import { columnKinds } from '../rows/table.ts';
import { MASK } from '../secrets/mask.ts';
import { name, secretInput, time, workspaceField } from './common.ts';

const connectionString = secretInput.describe('For PostgreSQL: `postgres://USER:PASSWORD@HOST/DATABASE`. Write-only.');

export const newDataSourceSchema = z
  .strictObject({
    ...workspaceField,
    name,
    connectionString: connectionString.optional(),
    binding: z
      .string()
      .trim()
      .min(1)
      .max(textLimits.name)
      .optional()
      .describe('For D1: a name from `GET /d1-bindings`.'),
  })
  .refine((source) => (source.connectionString === undefined) !== (source.binding === undefined), {
    error: 'give either connectionString, for PostgreSQL, or binding, for D1',
  })
  .meta({ id: 'NewDataSource' });

export const dataSourcePatchSchema = z.strictObject({
  name: name.optional(),
  connectionString: connectionString.optional(),
});

const placeSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('postgres'),
    host: z.string(),
    port: z.int(),
    database: z.string(),
    user: z.string(),
    tls: z.boolean(),
    connectionString: z.literal(MASK),
  }),
  z.object({ type: z.literal('d1'), binding: z.string() }),
]);

/** Where a source is, without its password. */
export type SourcePlace = z.output<typeof placeSchema>;

export const dataSourceSchema = z
  .object({ id: z.string(), workspaceId: z.string(), name: z.string(), createdAt: time, updatedAt: time })
  .and(placeSchema)
  .meta({ id: 'DataSource' });

export type DataSource = z.output<typeof dataSourceSchema>;

export const addressOf = (source: SourcePlace) =>
  source.type === 'd1' ? source.binding : `${source.user}@${source.host}:${source.port}/${source.database}`;

export const tableNameSchema = z.object({ schema: z.string().nullable(), name: z.string() }).meta({ id: 'TableName' });

export const columnSchema = z
  .object({
    name: z.string(),
    type: z.string().describe('As the database spells it.'),
    kind: z.enum(columnKinds),
    inKey: z.boolean(),
  })
  .meta({ id: 'Column' });

export type ColumnView = z.output<typeof columnSchema>;
