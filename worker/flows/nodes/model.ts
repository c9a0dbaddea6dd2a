// One reply from a model, through its provider's own client. The clients are large, so each is loaded when first used.
import type { LanguageModel } from 'ai';
import { toBytes } from '../../../core/bytes.ts';
import { messageOf } from '../../../core/errors.ts';
import type { AiSettings } from '../../../core/flows/nodes/ai.ts';
import { type Outcome, plainFailure } from '../../../core/flows/outcome.ts';
import { nodeLimits } from '../../../core/limits.ts';
import { MiB, SECOND_MS } from '../../../core/units.ts';
import { isOutOfRequests } from '../../outbound/causes.ts';
import { type Answer, deadlineIn, isSuccess, send } from '../../outbound/client.ts';
import { TIMED_OUT, within } from '../../sleep.ts';
import { credentialNamed, type EffectContext, failureOf, maskInData, quoted, Unworkable } from './effect.ts';

type Model = Extract<LanguageModel, { specificationVersion: 'v3' }>;
export type Question = Parameters<Model['doGenerate']>[0];
export type ModelReply = Awaited<ReturnType<Model['doGenerate']>>;

async function clientFor(
  { credential: name, model }: AiSettings,
  context: EffectContext,
  fetchFor: (secrets: string[]) => (url: unknown, init?: RequestInit) => Promise<Response>,
) {
  if (name === null) {
    const binding = context.env.AI;
    if (!binding) {
      throw new Unworkable(
        'There is no model to ask: Workers AI exists only on Cloudflare. Give this node an anthropic or openai credential',
      );
    }
    const { createWorkersAI } = await import('workers-ai-provider');
    return createWorkersAI({ binding })(model);
  }
  const { type, baseUrl: baseURL, apiKey } = await credentialNamed(context, name, 'anthropic', 'openai');
  const options = { baseURL, apiKey: apiKey ?? undefined, fetch: fetchFor(apiKey ? [apiKey] : []) };
  if (type === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(options)(model);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({
    ...options,
    name: type,
    supportsStructuredOutputs: true,
    transformRequestBody: forOpenAi(baseURL),
  })(model);
}

/** OpenAI's newer models refuse `max_tokens`, which is all that many compatible servers know. */
const forOpenAi = (baseUrl: string) =>
  new URL(baseUrl).hostname === 'api.openai.com'
    ? ({ max_tokens, ...body }: Record<string, unknown>) => ({ ...body, max_completion_tokens: max_tokens })
    : undefined;

/** All the questions that are asked through the result share the node's timeout. */
export async function openModel(settings: AiSettings, context: EffectContext) {
  const deadline = deadlineIn(settings.timeoutSeconds);
  const endsAt = Date.now() + deadline.seconds * SECOND_MS;
  let failure: Outcome | undefined;

  const failureIn = (answer: Answer, secrets: string[]): Outcome | undefined => {
    if (!isSuccess(answer)) return failureOf(answer, secrets);
    if (deadline.signal.aborted) return late;
    if (toBytes(answer.text ?? '').length <= nodeLimits.modelReplyBytes) return undefined;
    return plainFailure(`The model's reply is over the limit of ${nodeLimits.modelReplyBytes / MiB} MiB`);
  };
  const late: Outcome = { ...plainFailure(`no answer in ${deadline.seconds} s`), status: null };

  const model = await clientFor(settings, context, (secrets) => async (url, init) => {
    const headers = { ...Object.fromEntries(new Headers(init?.headers)), 'postern-hops': String(context.hops) };
    const request = { method: 'POST' as const, url: url as string, headers, body: init?.body as string };
    const answer = await send(context.env, request, deadline, nodeLimits.modelReplyBytes + 1);
    failure = failureIn(answer, secrets);
    if (failure) throw new Error('The model gave no reply.');
    return new Response(maskInData(answer.text ?? '', secrets), { headers: { 'content-type': 'application/json' } });
  });

  return async (question: Question): Promise<ModelReply | Outcome> => {
    try {
      const context = model.doGenerate({
        ...question,
        abortSignal: deadline.signal,
        // Strict mode refuses most ordinary schemas, and the answer is checked here anyway.
        providerOptions: { openai: { strictJsonSchema: false } },
      });
      const reply = await within(endsAt - Date.now(), Promise.resolve(context));
      return reply === TIMED_OUT ? late : reply;
    } catch (error) {
      if (isOutOfRequests(error)) throw error;
      if (deadline.signal.aborted) return late;
      const { statusCode = 0 } = error as { statusCode?: number };
      const summary = 'The model gave no usable reply';
      const cause = `${summary}: ${quoted(messageOf(error), [])}`;
      return failure ?? { kind: 'fail', error: cause, summary, ...(statusCode >= 400 && { status: statusCode }) };
    }
  };
}
