import { EMAIL, type Example, iso, json, newId, seconds, uuid } from './example.ts';

const stripeEvent = (now: number, type: string, object: object) =>
  json({ id: newId('evt_'), object: 'event', type, created: seconds(now), livemode: false, data: { object } });

export const payments: Example[] = [
  {
    name: 'stripe',
    title: 'Stripe',
    description: 'A payment of $42.00 succeeded.',
    provider: 'stripe',
    request: (now) =>
      stripeEvent(now, 'payment_intent.succeeded', {
        id: 'pi_example',
        object: 'payment_intent',
        amount: 4200,
        currency: 'usd',
        status: 'succeeded',
        customer: 'cus_example',
        receipt_email: EMAIL,
      }),
  },
  {
    name: 'stripe-checkout',
    title: 'Stripe Checkout',
    description: 'A customer finished a Checkout session and paid.',
    provider: 'stripe',
    request: (now) =>
      stripeEvent(now, 'checkout.session.completed', {
        id: 'cs_test_example',
        object: 'checkout.session',
        mode: 'payment',
        amount_total: 4200,
        currency: 'usd',
        payment_status: 'paid',
        customer_details: { email: EMAIL },
        metadata: { order: '1001' },
      }),
  },
  {
    name: 'shopify',
    title: 'Shopify',
    description: 'An order of two mugs was placed.',
    provider: 'shopify',
    request: (now) =>
      json(
        {
          id: 1001,
          name: '#1001',
          email: EMAIL,
          created_at: iso(now),
          currency: 'USD',
          total_price: '24.00',
          financial_status: 'paid',
          test: true,
          line_items: [{ sku: 'MUG-1', title: 'Mug', quantity: 2, price: '12.00' }],
        },
        {
          'x-shopify-topic': 'orders/create',
          'x-shopify-shop-domain': 'example.myshopify.com',
          'x-shopify-api-version': '2026-07',
          'x-shopify-webhook-id': uuid(),
        },
      ),
  },
  {
    name: 'paddle',
    title: 'Paddle',
    description: 'A transaction of €19.00 was completed.',
    provider: 'paddle',
    request: (now) =>
      json({
        event_id: newId('evt_', 13),
        event_type: 'transaction.completed',
        occurred_at: iso(now),
        notification_id: newId('ntf_', 13),
        data: {
          id: 'txn_example',
          status: 'completed',
          customer_id: 'ctm_example',
          currency_code: 'EUR',
          details: { totals: { total: '1900' } },
        },
      }),
  },
];
