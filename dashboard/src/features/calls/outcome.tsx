import type { CallOutcome } from '~core/api/call.ts';
import { Badge, type Tone } from '~/ui/badge.tsx';

export const OUTCOMES: Record<CallOutcome, { name: string; tone: Tone }> = {
  accepted: { name: 'Accepted', tone: 'good' },
  released: { name: 'Released', tone: 'good' },
  deduplicated: { name: 'Repeat', tone: 'neutral' },
  handshake: { name: 'Handshake', tone: 'accent' },
  get: { name: 'URL check', tone: 'neutral' },
  signature_invalid: { name: 'Bad signature', tone: 'bad' },
  refused: { name: 'Refused', tone: 'bad' },
};

export const OutcomeBadge = ({ outcome }: { outcome: CallOutcome }) => (
  <Badge dot tone={OUTCOMES[outcome].tone}>
    {OUTCOMES[outcome].name}
  </Badge>
);
