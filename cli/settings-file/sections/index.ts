import type { Section } from '../section.ts';
import { credentials } from './credentials.ts';
import { signingSecrets } from './signing-secrets.ts';
import { webhooks } from './webhooks.ts';

/** Each may refer to those before it. So they are written in this order, and deleted from in the reverse. */
export const sections: Section[] = [signingSecrets, credentials, webhooks];
