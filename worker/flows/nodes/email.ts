import { base64 } from '@scure/base';
import { toBytes } from '../../../core/bytes.ts';
import { messageOf } from '../../../core/errors.ts';
import type { FlowNode } from '../../../core/flows/flow.ts';
import { type EmailSettings, isEmailAddress } from '../../../core/flows/nodes/email.ts';
import { type Outcome, plainFailure } from '../../../core/flows/outcome.ts';
import { messageLimits, nodeLimits } from '../../../core/limits.ts';
import { shorten } from '../../../core/templates/errors.ts';
import { type Landing, render } from '../../../core/templates/index.ts';
import { describe } from '../../../core/templates/values.ts';
import { HOUR_SECONDS, MiB, SECOND_MS } from '../../../core/units.ts';
import { deadlineIn } from '../../outbound/client.ts';
import type { Mail } from '../../outbound/smtp.ts';
import { TIMED_OUT, within } from '../../sleep.ts';
import { credentialNamed, type EffectContext, naming, quoted, Unworkable } from './effect.ts';

const LINE_CHARS = messageLimits.emailLineCharacters;

function compose(settings: EmailSettings, { scope, idempotencyKey }: EffectContext): Mail {
  const filled = (setting: string, source: string | null, landing: Landing = 'text') =>
    source === null ? undefined : naming(setting, () => render(source, scope, landing));
  const line = (setting: 'subject' | 'fromName') =>
    shorten((filled(setting, settings[setting]) ?? '').replace(/[\s\p{Cc}]+/gu, ' ').trim(), LINE_CHARS);
  const addresses = (setting: 'to' | 'cc' | 'bcc' | 'replyTo') =>
    [settings[setting]].flat().flatMap((source) => {
      const address = filled(setting, source)?.trim();
      if (address && !isEmailAddress(address))
        throw new Unworkable(
          `${setting}: ${describe(address)} is not one email address`,
          `${setting}: it is not one email address`,
        );
      return address || [];
    });

  const [to, text, html] = [addresses('to'), filled('text', settings.text), filled('html', settings.html, 'html')];
  if (to.length === 0) throw new Unworkable('to: the record gives no address');
  if (toBytes(`${text ?? ''}${html ?? ''}`).length > nodeLimits.emailBytes) {
    throw new Unworkable(`The email is larger than the limit of ${nodeLimits.emailBytes / MiB} MiB`);
  }
  return {
    from: { name: line('fromName'), address: settings.from },
    to,
    cc: addresses('cc'),
    bcc: addresses('bcc'),
    replyTo: addresses('replyTo')[0],
    subject: `${scope.meta.test ? '[Test] ' : ''}${line('subject')}`,
    text,
    html,
    // Lets a mailbox drop the repeat, when a server took a message but its answer was lost.
    messageId: `<${idempotencyKey.replace(/[^\w-]/g, '-')}@${settings.from.split('@')[1]}>`,
  };
}

/** No service says when its daily quota resets. At this pace, the default ten retries last more than a day. */
const QUOTA_RETRY = { status: null, retryAfterSeconds: 3 * HOUR_SECONDS };

/** Gmail reports its daily quota as 550, with this enhanced status code. */
const SMTP_QUOTA = /\b5\d\d[ -]5\.4\.5\b/;

/** The binding has no SMTP codes, so a temporary failure counts as no answer. One without a code is the platform's own. */
function bindingRetry(code: string | undefined) {
  if (code === 'E_DAILY_LIMIT_EXCEEDED') return QUOTA_RETRY;
  const isTemporary = code === undefined || ['E_RATE_LIMIT_EXCEEDED', 'E_INTERNAL_SERVER_ERROR'].includes(code);
  return isTemporary ? { status: null } : {};
}

async function sendByBinding(binding: SendEmail | undefined, mail: Mail, seconds: number): Promise<Outcome> {
  if (!binding) {
    throw new Unworkable(
      'There is no way to send email: give this node an SMTP credential, or the Worker a send_email binding named EMAIL',
    );
  }
  const { messageId: _, from, cc, bcc, ...rest } = mail;
  try {
    const sending = binding.send({
      ...rest,
      from: from.name ? { name: from.name, email: from.address } : from.address,
      ...(cc.length > 0 && { cc }),
      ...(bcc.length > 0 && { bcc }),
    });
    const sent = await within(seconds * SECOND_MS, sending);
    if (sent === TIMED_OUT) return { ...plainFailure(`no answer in ${seconds} s`), status: null };
    return { kind: 'next', result: { messageId: sent.messageId, accepted: [...mail.to, ...cc, ...bcc], rejected: [] } };
  } catch (error) {
    return {
      kind: 'fail',
      error: `Cloudflare did not send it: ${quoted(messageOf(error), [])}`,
      summary: 'Cloudflare did not send it',
      ...bindingRetry((error as { code?: string }).code),
    };
  }
}

export async function email({ settings }: FlowNode<'email'>, context: EffectContext): Promise<Outcome> {
  const mail = compose(settings, context);
  if (settings.credential === null) return sendByBinding(context.env.EMAIL, mail, settings.timeoutSeconds);

  const deadline = deadlineIn(settings.timeoutSeconds);
  const server = await credentialNamed(context, settings.credential, 'smtp');
  const { sendBySmtp } = await import('../../outbound/smtp.ts');
  const handover = await sendBySmtp(context.env, server, mail, deadline);
  if (handover.sent) {
    const { accepted, rejected } = handover;
    const warnings = rejected.map((address) => `The server refused a recipient: ${address}`);
    return { kind: 'next', result: { messageId: mail.messageId, accepted, rejected }, warnings };
  }
  const { username, password } = server;
  const plain = username && password ? [username, password, `\0${username}\0${password}`] : [];
  const secrets = plain.flatMap((secret) => [secret, base64.encode(toBytes(secret))]);
  // A 5xx is final, and the retry policy would take SMTP's 521 or 530 for Cloudflare's.
  const status = (handover.code ?? 0) < 500 ? handover.code : undefined;
  const retry = SMTP_QUOTA.test(handover.cause) ? QUOTA_RETRY : { status };
  const summary = handover.code ? `the mail server answered ${handover.code}` : 'the email could not be sent';
  return { kind: 'fail', error: quoted(handover.cause, secrets), summary, ...retry };
}
