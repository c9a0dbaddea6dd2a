export const runIdIn = (text: string) => /\brun_[0-9a-v]{29,35}\b/.exec(text)?.[0];

/** The event that a pasted id or link names. A delivery's id starts with its event's. */
export function eventIdIn(text: string) {
  const [, ofEvent, ofDelivery] = /\b(?:evt_([0-9a-v]{27})|dlv_([0-9a-v]{27})[0-9a-v]{2,8})\b/.exec(text) ?? [];
  const key = ofEvent ?? ofDelivery;
  return key && `evt_${key}`;
}
