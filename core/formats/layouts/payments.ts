import Big from 'big.js';
import { decimalsOf, isStripeEvent, type MinorUnits } from '../../templates/currencies.ts';
import { has, joined, type Layout, linesOf, prefixed, type Read, under } from './layout.ts';

/** Minor units as an amount, such as "42.00 USD". */
function amountOf(minor: string | undefined, currency: string | undefined, units?: MinorUnits) {
  if (!minor || !currency || !/^-?\d{1,30}(\.\d{1,30})?$/.test(minor)) return undefined;
  const code = currency.toUpperCase();
  const places = decimalsOf(code, units);
  return `${new Big(minor).times(`1e-${places}`).toFixed(places)} ${code}`;
}

const STRIPE_TOTALS = ['amount_total', 'total', 'amount', 'amount_due', 'unit_amount'];

const stripe: Layout = {
  matches: isStripeEvent,
  pick(read) {
    const object = under(read, 'data.object');
    const amount = (...paths: string[]) => amountOf(object(...paths), object('currency', 'plan.currency'), 'stripe');
    return {
      title: read('type'),
      text: object('last_payment_error.message', 'failure_message', 'description'),
      fields: {
        Amount: amount(...STRIPE_TOTALS),
        Refunded: object('amount_refunded') === '0' ? undefined : amount('amount_refunded'),
        'Unit price': amount('items.data.0.price.unit_amount', 'plan.amount'),
        Status: object('payment_status', 'status'),
        Reason: object('reason', 'cancellation_reason', 'cancellation_details.reason'),
        Name: object('customer_details.name', 'customer_name', 'billing_details.name', 'name'),
        Email: object('customer_details.email', 'customer_email', 'receipt_email', 'billing_details.email', 'email'),
        Customer: object('customer'),
        Invoice: object('object') === 'invoice' ? object('number') : undefined,
        ID: object('id'),
        Mode: read('livemode') === 'false' ? 'test' : undefined,
      },
      moreFrom: object('currency', 'plan.currency', 'email') ? undefined : 'data.object',
    };
  },
};

const quantityOf = (item: Read) => joined(' × ', item('quantity'), item('title', 'name'));
const nameOf = (person: Read) => joined(' ', person('first_name'), person('last_name'));

/** Orders, draft orders and checkouts. */
const shopifyOrder: Layout = {
  matches: has('line_items', 'total_price'),
  pick: (read, payload) => ({
    title: prefixed(read('abandoned_checkout_url') ? 'Checkout ' : 'Order ', read('name', 'order_number', 'id')),
    text: linesOf(read, payload, 'line_items', quantityOf),
    fields: {
      Total: joined(' ', read('total_price'), read('currency')),
      Payment: read('financial_status'),
      Fulfillment: read('fulfillment_status'),
      'Cancelled because': read('cancel_reason'),
      Customer: nameOf(under(read, 'customer')),
      Email: read('email', 'customer.email'),
      Note: read('note'),
      ID: read('id'),
    },
  }),
};

const wooCommerceOrder: Layout = {
  matches: has('line_items', 'total', 'billing'),
  pick: (read, payload) => ({
    title: prefixed('Order #', read('number', 'id')),
    text: linesOf(read, payload, 'line_items', quantityOf),
    fields: {
      Total: joined(' ', read('total'), read('currency')),
      Status: read('status'),
      Customer: nameOf(under(read, 'billing')),
      Email: read('billing.email'),
      Payment: read('payment_method_title'),
      Note: read('customer_note'),
    },
  }),
};

const paddle: Layout = {
  matches: has('notification_id', 'event_type', 'data'),
  pick(read) {
    const data = under(read, 'data');
    const total = data('details.totals.grand_total', 'details.totals.total', 'totals.total');
    return {
      title: read('event_type'),
      fields: {
        Amount: amountOf(total, data('currency_code')),
        Status: data('status'),
        Email: data('email'),
        Customer: data('customer_id'),
        ID: data('id'),
      },
      moreFrom: total ? undefined : 'data',
    };
  },
};

const square: Layout = {
  matches: has('merchant_id', 'type', 'data.object'),
  pick(read) {
    const subject = `data.object.${read('data.type')}`;
    const object = under(read, subject);
    return {
      title: read('type'),
      text: object('note', 'reason'),
      fields: {
        Amount: amountOf(object('total_money.amount', 'amount_money.amount'), object('amount_money.currency')),
        Status: object('status', 'state'),
        Email: object('buyer_email_address', 'email_address'),
        ID: read('data.id'),
      },
      moreFrom: object('amount_money.amount') ? undefined : subject,
    };
  },
};

export const paymentLayouts = [stripe, shopifyOrder, wooCommerceOrder, paddle, square];
