// How many decimals a currency's minor unit has. Intl knows only how amounts are displayed, which differs and changes.
import { isObject, type Value, valueAt } from '../payloads/value.ts';

export type MinorUnits = 'iso' | 'stripe';

const ISO_DECIMALS = new Map(
  Object.entries({
    0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
    3: 'BHD IQD JOD KWD LYD OMR TND',
    4: 'CLF UYW',
  }).flatMap(([places, codes]) => codes.split(' ').map((code) => [code, Number(places)])),
);

/** Where Stripe differs from ISO 4217: https://docs.stripe.com/currencies */
const STRIPE_DECIMALS = new Map(Object.entries({ ISK: 2, MGA: 0, UGX: 2 }));

export const differsAtStripe = (code: string) => STRIPE_DECIMALS.has(code);

export const decimalsOf = (code: string, units: MinorUnits = 'iso') =>
  (units === 'stripe' ? STRIPE_DECIMALS.get(code) : undefined) ?? ISO_DECIMALS.get(code) ?? 2;

/** Stripe's envelope stays recognisable in a test, and after a link or a relay, where its signature does not. */
export function isStripeEvent(payload: Value): boolean {
  const id = valueAt(payload, ['id']);
  return typeof id === 'string' && id.startsWith('evt_') && isObject(valueAt(payload, ['data', 'object']));
}
