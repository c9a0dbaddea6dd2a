import type { FlowNode } from '../../../core/flows/flow.ts';
import type { Outcome } from '../../../core/flows/outcome.ts';
import { formats } from '../../../core/formats/index.ts';
import { reportedFailure } from '../../../core/formats/reported-failure.ts';
import { deliveryLimits } from '../../../core/limits.ts';
import { deadlineIn, isSuccess, send } from '../../outbound/client.ts';
import { credentialNamed, type EffectContext, failureOf, naming, secretsIn } from './effect.ts';

export async function chat({ settings }: FlowNode<'chat'>, context: EffectContext): Promise<Outcome> {
  const {
    env,
    scope,
    eventId,
    settings: { workspace, origin },
  } = context;
  const deadline = deadlineIn(settings.timeoutSeconds);
  const format = formats[settings.format];
  const { url } = await credentialNamed(context, settings.credential, 'chat');
  const eventUrl = `${origin}/events/${eventId}`;
  const body = naming('message', () => format.render!({ scope, message: settings.message, workspace, eventUrl }));

  const headers = { 'content-type': 'application/json', 'postern-hops': String(context.hops) };
  const request = { method: 'POST' as const, url: format.requestUrl?.(url) ?? url, headers, body };
  const answer = await send(env, request, deadline, deliveryLimits.replyBytes);
  const reported = reportedFailure(answer, url, true);
  if (reported) return failureOf({ ...answer, statusCode: reported.status, error: reported.error }, secretsIn(url));
  if (isSuccess(answer)) return { kind: 'next', result: { status: answer.statusCode } };
  const failure = failureOf(answer, secretsIn(url));
  return { ...failure, retryAfterSeconds: format.retryAfterSeconds?.(answer.text ?? '') ?? failure.retryAfterSeconds };
}
