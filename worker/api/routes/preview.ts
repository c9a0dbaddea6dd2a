import { previewResultSchema, previewSchema } from '../../../core/api/preview.ts';
import { reshape } from '../../../core/delivery/reshape.ts';
import { evaluateFilter } from '../../../core/filters/index.ts';
import { searchLimits } from '../../../core/limits.ts';
import { render, TemplateError } from '../../../core/templates/index.ts';
import { withScope } from '../../events/scope.ts';
import { askLedger } from '../../ledgers.ts';
import { currentSettings } from '../../settings/cache.ts';
import { findInLedger, present } from '../find.ts';
import { operation } from '../operation.ts';

function outcomeOf(rendering: () => string | undefined) {
  try {
    const output = rendering() ?? null;
    return {
      output: output?.slice(0, searchLimits.previewChars) ?? null,
      truncated: (output?.length ?? 0) > searchLimits.previewChars,
      error: null,
    };
  } catch (error) {
    if (error instanceof TemplateError) return { output: null, truncated: false, error: error.message };
    throw error;
  }
}

const preview = operation({
  route: 'POST /events/{id}/preview',
  summary: 'Try a template, a format or a filter on a stored event',
  description: 'Nothing is saved or sent.',
  scope: 'events:read',
  body: previewSchema,
  response: previewResultSchema,
  async handle(context) {
    const { env } = context;
    const { template, landing, filter, ...shape } = context.body;
    const { ledger, seq } = await findInLedger(context, 'evt');
    const event = await askLedger(env, ledger, (stub) => stub.arrival(seq));
    const settings = present(await currentSettings(env, ledger), 'event');
    return withScope(env, settings, present(event?.isEvent && event.body ? event : null, 'event'), (scope) => {
      const verdict = filter && evaluateFilter(filter, scope);
      return {
        ...outcomeOf(() =>
          template === undefined ? reshape(shape, scope, settings)?.text : render(template, scope, landing),
        ),
        filter: verdict ? { pass: verdict.pass, reason: verdict.pass ? null : verdict.reason } : null,
      };
    });
  },
});

export const previewOperations = [preview];
