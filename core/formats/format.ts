import type { Value } from '../payloads/value.ts';
import type { Scope } from '../templates/scope.ts';
import type { Message } from './message.ts';

export interface FormatInput {
  scope: Scope;
  message: Message;
  workspace: { id: string; name: string };
  /** The event's page in the dashboard. */
  eventUrl: string | null;
  /** The output of the destination's transform, which `generic` carries in place of the payload. */
  transformed?: Value;
}

/** The shape in which a destination gets its events. */
export interface Format {
  title: string;
  /** A chat destination is unsigned, takes no transform and none of the sender's headers, and its URL is a secret. */
  chat: boolean;
  /** The body, as JSON text. Absent where the sender's bytes are relayed. Throws `TemplateError`. */
  render?(input: FormatInput): string;
  /** Answers that no retry can change. */
  permanentStatuses: readonly number[];
  /** The address to call, given the one that was saved. */
  requestUrl?(url: string): string;
  /** The wait that a service asks for in the body of its 429. */
  retryAfterSeconds?(replyBody: string): number | undefined;
}
