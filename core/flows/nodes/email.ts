import { z } from 'zod';
import { blankAsNull } from '../../api/common.ts';
import { nodeLimits, textLimits } from '../../limits.ts';
import { hasPlaceholders } from '../../templates/index.ts';
import { credentialOf, defineNode, refuse, retryWith, template, timeoutSeconds } from './node.ts';

/** One address and nothing else, so that data cannot add a recipient or a header. */
export const isEmailAddress = (text: string) =>
  text.length <= textLimits.email && /^[\w!#$%&'*+/=?^`{|}~.-]+@[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*$/u.test(text);

const NOT_AN_ADDRESS = 'must be one address, such as orders@example.com';

const address = template('text')
  .trim()
  .refine((text) => hasPlaceholders(text) || isEmailAddress(text), NOT_AN_ADDRESS);

const asList = (text: string) => (hasPlaceholders(text) ? [text] : text.split(/[,;\n]/).filter((part) => part.trim()));
const addresses = z.preprocess((value) => (typeof value === 'string' ? asList(value) : value), z.array(address));

const settings = z
  .strictObject({
    credential: blankAsNull(credentialOf('smtp'))
      .default(null)
      .describe("The SMTP server. Null sends through Cloudflare's `send_email` binding."),
    from: z.string().trim().refine(isEmailAddress, NOT_AN_ADDRESS).describe("The sender's address."),
    fromName: blankAsNull(template('text')).default(null).describe("The sender's name."),
    to: addresses.describe('Recipients. Each entry gives one address.'),
    cc: addresses.default([]).describe('Recipients of a copy.'),
    bcc: addresses.default([]).describe('Recipients whom the others do not see.'),
    replyTo: blankAsNull(address).default(null).describe('Where replies go.'),
    subject: template('text').regex(/\S/, 'must not be empty').describe('One line.'),
    text: blankAsNull(template('text')).default(null).describe('The body as plain text.'),
    html: blankAsNull(template('html')).default(null).describe('The body as HTML.'),
    timeoutSeconds: timeoutSeconds(20),
  })
  .superRefine(({ to, cc, bcc, text, html }, context) => {
    refuse(context, ['to'], to.length === 0 && 'needs at least one address');
    const tooMany = to.length + cc.length + bcc.length > nodeLimits.recipients;
    refuse(context, ['to'], tooMany && `can have at most ${nodeLimits.recipients} addresses, with cc and bcc`);
    refuse(context, ['text'], text === null && html === null && 'is required unless there is html');
  });

export type EmailSettings = z.output<typeof settings>;

export const email = defineNode({
  label: 'Email',
  description: 'Sends an email, by SMTP or through Cloudflare.',
  settings,
  effect: {
    // In SMTP it is the 4xx that are temporary.
    retry: retryWith({ delaySeconds: 30, maxRetries: 10, maxTotalSeconds: null, retryOn: ['4xx', 'no-answer'] }),
    stepSeconds: (own) => own.timeoutSeconds,
  },
});
