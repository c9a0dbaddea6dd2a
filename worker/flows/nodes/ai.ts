// A conversation with a model. Each tool call ends a try, and the conversation so far comes back as `memo`.
import { toBytes } from '../../../core/bytes.ts';
import type { FlowNode } from '../../../core/flows/flow.ts';
import { checkAgainst, listErrors } from '../../../core/flows/json-schema/check.ts';
import type { JsonSchema } from '../../../core/flows/json-schema/schema.ts';
import type { AiSettings } from '../../../core/flows/nodes/ai.ts';
import { type Outcome, plainFailure, type Resumption } from '../../../core/flows/outcome.ts';
import { nodeLimits } from '../../../core/limits.ts';
import { parseJson, stringifyValue, type Value } from '../../../core/payloads/value.ts';
import { shorten } from '../../../core/templates/errors.ts';
import { render } from '../../../core/templates/index.ts';
import type { Scope } from '../../../core/templates/scope.ts';
import { MiB } from '../../../core/units.ts';
import { type EffectContext, naming, Unworkable } from './effect.ts';
import { type ModelReply, openModel, type Question } from './model.ts';

type ToolCall = Extract<ModelReply['content'][number], { type: 'tool-call' }>;
type Turn = Extract<Question['prompt'][number], { role: 'assistant' }>;

interface Conversation {
  /** What followed the prompt, which is rendered afresh for each try. */
  turns: Question['prompt'];
  /** The calls of the last turn that have no answer yet. */
  pending: ToolCall[];
  calls: number;
}

function openingOf(settings: AiSettings, scope: Scope): Question['prompt'] {
  const system = naming('instructions', () => render(settings.instructions, scope, 'text')).trim();
  const text = naming('prompt', () => render(settings.prompt, scope, 'text'));
  if (text.trim() === '') throw new Unworkable('prompt: it comes out empty for this record');
  if (toBytes(system + text).length > nodeLimits.promptBytes) {
    throw new Unworkable(`The prompt is larger than the limit of ${nodeLimits.promptBytes / MiB} MiB`);
  }
  return [
    ...(system ? [{ role: 'system' as const, content: system }] : []),
    { role: 'user', content: [{ type: 'text', text }] },
  ];
}

function questionOf(
  { tools, outputSchema, maxOutputTokens, temperature }: AiSettings,
  prompt: Question['prompt'],
): Question {
  const offered = tools.filter(({ enabled }) => enabled);
  return {
    prompt,
    maxOutputTokens,
    temperature: temperature ?? undefined,
    ...(outputSchema && { responseFormat: { type: 'json', name: 'answer', schema: outputSchema } }),
    ...(offered.length > 0 && {
      tools: offered.map(({ name, description, inputSchema }) => ({
        type: 'function',
        name,
        description,
        inputSchema,
      })),
    }),
  };
}

function jsonIn(text: string): Value | undefined {
  try {
    // Small models put a code fence around JSON, whatever they are told.
    return parseJson(text.trim().replace(/^```(?:json)?|```$/g, ''));
  } catch {
    return undefined;
  }
}

function fitted(text: string, schema: JsonSchema): { value: Value } | { error: string } {
  const value = jsonIn(text);
  if (value === undefined) return { error: 'is not JSON' };
  const { errors } = checkAgainst(schema, value);
  return errors.length === 0 ? { value } : { error: `does not fit the schema: ${listErrors(errors)}` };
}

function answerCall(conversation: Conversation, answer: Resumption['answer']): void {
  const { toolCallId, toolName } = conversation.pending.shift()!;
  const output =
    'error' in answer
      ? { type: 'error-text' as const, value: answer.error }
      : { type: 'text' as const, value: shorten(stringifyValue(answer.result), nodeLimits.toolAnswerChars) };
  conversation.turns.push({ role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] });
}

/** The next call that can be made. The model is told what is wrong with those before it. */
function nextCall(conversation: Conversation, { tools, maxToolCalls }: AiSettings): Outcome | undefined {
  for (let [call] = conversation.pending; call; [call] = conversation.pending) {
    const { toolName, input } = call;
    const tool = tools.find(({ name, enabled }) => enabled && name === toolName);
    const given = tool && fitted(input || '{}', tool.inputSchema);
    if (++conversation.calls > maxToolCalls) answerCall(conversation, { error: 'No tool calls are left. Answer now.' });
    else if (!given) answerCall(conversation, { error: 'There is no such tool.' });
    else if ('error' in given) answerCall(conversation, { error: `The input ${given.error}` });
    else return { kind: 'tool', webhookId: tool.webhookId, payload: given.value, memo: JSON.stringify(conversation) };
  }
  return undefined;
}

function outcomeOf(text: string, { finishReason }: ModelReply, { outputSchema, maxOutputTokens }: AiSettings): Outcome {
  const warnings =
    finishReason.unified === 'length' ? [`The answer was cut at maxOutputTokens (${maxOutputTokens})`] : [];
  const fail = (error: string, summary = error): Outcome => ({
    kind: 'fail',
    error: [error, ...warnings].join('. '),
    summary,
    result: { text },
  });
  if (finishReason.unified === 'content-filter') return fail('The model refused to answer');
  if (text.trim() === '') return fail('The model gave an empty answer');
  const output = outputSchema ? fitted(text, outputSchema) : { value: { text } };
  if ('error' in output)
    return fail(`The model's answer ${output.error}`, "The model's answer does not fit outputSchema");
  const reply = { status: 200, contentType: 'application/json', body: stringifyValue(output.value) };
  return { kind: 'next', record: output.value, reply, warnings };
}

/** The model's own turn, as it must be shown to it again. Some providers sign their parts in `providerMetadata`. */
const turnOf = ({ content }: ModelReply): Turn => ({
  role: 'assistant',
  content: content.flatMap((part): Turn['content'] => {
    if (part.type !== 'tool-call' && part.type !== 'text' && part.type !== 'reasoning') return [];
    const { providerMetadata: providerOptions, ...own } = part;
    if (own.type !== 'tool-call') return own.text || providerOptions ? [{ ...own, providerOptions }] : [];
    const input = jsonIn(own.input);
    return [{ ...own, providerOptions, input: input ? JSON.parse(stringifyValue(input)) : {} }];
  }),
});

export async function ai({ settings }: FlowNode<'ai'>, context: EffectContext): Promise<Outcome> {
  const { resumption, scope } = context;
  const conversation: Conversation = resumption ? JSON.parse(resumption.memo) : { turns: [], pending: [], calls: 0 };
  if (resumption) answerCall(conversation, resumption.answer);
  const opening = openingOf(settings, scope);
  const ask = await openModel(settings, context);

  for (;;) {
    const call = nextCall(conversation, settings);
    if (call) return call;
    const reply = await ask(questionOf(settings, [...opening, ...conversation.turns]));
    if ('kind' in reply) return reply;

    conversation.pending = reply.content.filter((part) => part.type === 'tool-call');
    if (conversation.pending.length === 0) {
      return outcomeOf(reply.content.map((part) => (part.type === 'text' ? part.text : '')).join(''), reply, settings);
    }
    if (conversation.calls > settings.maxToolCalls) {
      return plainFailure(`The model gave no answer within maxToolCalls (${settings.maxToolCalls})`);
    }
    conversation.turns.push(turnOf(reply));
  }
}
