import { rowPageSchema, rowQuerySchema } from '../../../core/api/view.ts';
import { rowLimits } from '../../../core/limits.ts';
import { pageJson } from '../../../core/rows/document.ts';
import { whyNoTicks } from '../../../core/rows/table.ts';
import { respond } from '../../respond.ts';
import { findView } from '../../rows/find.ts';
import { queryOf, viewColumns, withSource } from '../../rows/sources.ts';
import { operation } from '../operation.ts';

const browse = operation({
  route: 'POST /views/{id}/rows',
  summary: "Read a page of a view's rows",
  description: 'It changes nothing. Numbers keep every digit, so read the reply with a parser that does too.',
  scope: 'rows:read',
  body: rowQuerySchema,
  response: rowPageSchema,
  async handle(context) {
    const { view, source } = await findView(context, context.id);
    const { limit, cursor = '0', ...narrowing } = context.body;
    const offset = Number(cursor);
    const body = await withSource(context.env, source, async (reader) => {
      const query = await queryOf(reader, view, view.settings, narrowing);
      const counting = query.count(rowLimits.countedRows + 1);
      const [rows = [], [[count] = []] = []] = await reader.read(query.page(limit, offset), counting);
      return pageJson(query, rows.slice(0, limit), {
        nextCursor: rows.length > limit ? String(offset + limit) : null,
        total: Math.min(Number(count), rowLimits.countedRows),
        totalIsExact: Number(count) <= rowLimits.countedRows,
        columns: viewColumns(query.table, query.columns),
        whyNoTicks: whyNoTicks(query.table),
      });
    });
    return respond({ status: 200, contentType: 'application/json', body });
  },
});

export const rowOperations = [browse];
