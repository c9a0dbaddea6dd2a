import { isObject } from '../payloads/value.ts';
import { DAY_SECONDS } from '../units.ts';
import { hasHeader, withBodyHash } from './fields.ts';
import type { Provider } from './provider.ts';
import { headerToken } from './schemes/token.ts';

export const telegram: Provider = {
  name: 'telegram',
  title: 'Telegram',
  setup: `Make up a secret of letters, digits, _ and -. It is not the bot's token.
Call the Bot API's setWebhook with this URL as url and that secret as secret_token.`,
  testedAgainst: 'description',
  ...headerToken('X-Telegram-Bot-Api-Secret-Token'),
  secretProblem: (secret) =>
    /^[\w-]{1,256}$/.test(secret)
      ? undefined
      : 'Expected the secret_token given to setWebhook: up to 256 letters, digits, _ and -.',
  recognises: hasHeader('x-telegram-bot-api-secret-token'),
  // Each bot counts for itself, and starts anew after an idle week.
  eventId: (call) => withBodyHash(call.payload.textAt('update_id'), call),
  eventType({ payload }) {
    const update = payload.at();
    return isObject(update) && 'update_id' in update
      ? Object.keys(update).find((key) => key !== 'update_id')
      : undefined;
  },
  retryHorizonSeconds: DAY_SECONDS,
};
