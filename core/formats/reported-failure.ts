// Some chat services answer 200 to a message that they did not post, and report the failure in the reply's body.
import { toBytes } from '../bytes.ts';
import { Payload } from '../payloads/payload.ts';

export interface ReportedFailure {
  /** The status that the service should have answered. Retries and health follow this one. */
  status: number;
  error: string;
}

const TEAMS_FAILURE = /^\s*(Webhook message delivery failed with error|Microsoft Teams endpoint returned HTTP error)/;

/** The text is a legacy connector's alone, so it counts under any format. Without a status, Teams was not reached. */
function teamsFailure(reply: string): ReportedFailure | undefined {
  if (!TEAMS_FAILURE.test(reply)) return undefined;
  const status = /HTTP error ([45]\d\d)\b/.exec(reply)?.[1];
  const error = `Teams reported that delivery failed${status ? ` with ${status}` : ''}`;
  return { status: Number(status ?? 502), error };
}

/** The first match decides. Any other error is about the message. */
const SLACK_STATUSES: [error: RegExp, status: number][] = [
  [/rate_?limited/, 429],
  [/^(internal|fatal|unknown)_error$|unavailable|timeout/, 503],
  [/auth|token|account|scope|permission|channel|archived|restricted|denied/, 403],
];

function slackFailure(reply: string): ReportedFailure | undefined {
  const payload = new Payload(toBytes(reply), {});
  if (payload.at('ok') !== false) return undefined;
  // Only a code goes into the reason. Free text could quote the message or a secret.
  const error = /^[a-z_]{1,80}$/.exec(payload.textAt('error') ?? '')?.[0] ?? 'unknown_error';
  const status = SLACK_STATUSES.find(([pattern]) => pattern.test(error))?.[1] ?? 400;
  return { status, error: `the target reported the error ${error}` };
}

/** The failure that a 2xx reply reports. `{"ok": false}` counts only from chat: a handler may mean anything by it. */
export function reportedFailure(
  { statusCode, text }: { statusCode: number | null; text: string | null },
  url: string,
  chat: boolean,
): ReportedFailure | undefined {
  if (!text || statusCode === null || statusCode < 200 || statusCode >= 300) return undefined;
  return teamsFailure(text) ?? (chat || url.startsWith('https://slack.com/api/') ? slackFailure(text) : undefined);
}
