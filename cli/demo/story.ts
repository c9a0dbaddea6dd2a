// The demo only sends events and breaks its receiver. What it says of Postern, it has read from the API.
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeliverySummary } from '../../core/api/delivery.ts';
import type { DestinationView } from '../../core/api/destination.ts';
import type { Run, RunSummary } from '../../core/api/run.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { Client } from '../client.ts';
import { type Colour, print, styled } from '../output.ts';
import { makeCall, signCall, unsignedCall } from '../send/call.ts';
import { counted } from '../views/parts.ts';
import type { Receiver } from './receiver.ts';
import type { Sender, Senders } from './set-up.ts';

/** In beats, each of which sends a payment. */
const CALM = 15;
const OUTAGE = 20;

const say = (colour: Colour, text: string) =>
  print(styled('dim', new Date().toLocaleTimeString('sv-SE')), '  ', styled(colour, text));

const exampleFrom = ({ webhook, provider, secret }: Sender, key = secret) =>
  signCall(unsignedCall(webhook.url, { headers: {} }, provider), { provider }, key);

export class Story {
  #beats = 0;
  readonly #told = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly senders: Senders,
    private readonly receiver: Receiver,
    private readonly paceSeconds: number,
    private readonly stopping: AbortSignal,
  ) {}

  /** Goes round until the server stops. */
  async tell() {
    for (;;) {
      say('cyan', 'Stripe, GitHub and Shopify events are arriving, signed.');
      await this.#wait(3);
      await this.#sendOddCalls();
      await this.#wait(CALM - 3);
      await this.#tellOfFlow();

      this.receiver.isBillingDown = true;
      say('yellow', 'The billing service goes down, and answers 503.');
      const { failuresInARow } = await this.#until(({ circuitState }) => circuitState !== 'closed');
      say(
        'red',
        `The circuit of payments/billing is open after ${counted(failuresInARow, 'failure')} in a row. Its events wait.`,
      );
      await this.#wait(OUTAGE);

      const { backlog } = await this.#billing();
      this.receiver.isBillingDown = false;
      say('yellow', `The billing service is back, with ${counted(backlog, 'event')} waiting for it.`);
      const { deadLetters } = await this.#until(
        (billing) => billing.circuitState === 'closed' && billing.backlog === 0,
      );
      say('green', `The circuit is closed and the backlog is delivered. Failed for good: ${deadLetters}.`);
    }
  }

  #billing() {
    const billing = this.senders.payments.webhook.destinations.find(({ name }) => name === 'billing');
    return this.client.get<DestinationView>(`/destinations/${billing?.id}`);
  }

  async #beat() {
    const { payments, repository, orders } = this.senders;
    const others = [[repository], [orders], []][this.#beats++ % 3] ?? [];
    for (const sender of [payments, ...others]) await makeCall(await exampleFrom(sender));
    await sleep(this.paceSeconds * SECOND_MS, undefined, { signal: this.stopping });
    await this.#notice(
      repository,
      ({ status, attemptCount }) => status === 'delivered' && attemptCount > 1,
      'repository/builds failed once, and a retry delivered the event.',
    );
    await this.#notice(
      orders,
      ({ status }) => status === 'failed',
      'orders/warehouse refused an order. It is a dead letter, which you can redeliver.',
    );
  }

  async #wait(beats: number) {
    for (let beat = 0; beat < beats; beat++) await this.#beat();
  }

  async #until(holds: (billing: DestinationView) => boolean) {
    for (;;) {
      await this.#beat();
      const billing = await this.#billing();
      if (holds(billing)) return billing;
    }
  }

  /** Says it once, when a delivery shows it. */
  async #notice({ webhook }: Sender, shows: (delivery: DeliverySummary) => boolean, text: string) {
    if (this.#told.has(text)) return;
    if (!(await this.client.list<DeliverySummary>('/deliveries', { webhookId: webhook.id }, 20)).some(shows)) return;
    this.#told.add(text);
    say('yellow', text);
  }

  async #tellOfFlow() {
    const query = { webhookId: this.senders.orders.webhook.id, status: 'succeeded' };
    const [latest] = await this.client.list<RunSummary>('/runs', query, 1);
    if (!latest) return;
    const { steps } = await this.client.get<Run>(`/runs/${latest.id}`);
    say('cyan', `Each order also runs a flow: ${[...new Set(steps.map(({ name }) => name))].join(' → ')}.`);
  }

  async #sendOddCalls() {
    const { payments } = this.senders;
    const call = await exampleFrom(payments);
    await makeCall(call);
    const { status } = JSON.parse((await makeCall(call)).body) as { status: string };
    say('cyan', `A payment is sent twice, and the repeat is ${status}.`);
    const forged = await makeCall(await exampleFrom(payments, 'whsec_wrong'));
    say('cyan', `A payment with a forged signature is answered ${forged.status}.`);
  }
}
