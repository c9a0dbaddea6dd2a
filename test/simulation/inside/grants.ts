// What must be true whenever the ledger lets an attempt start.
import { SECOND_MS } from '../../../core/units.ts';
import type { DeliveryLease } from '../../../durable-objects/protocol.ts';
import { inspectDelivery, isRemoved } from './inspect.ts';
import { must } from './promises.ts';
import { type KnownDelivery, nameOf, type World } from './world.ts';

function checkPace(world: World, delivery: KnownDelivery, { attempt }: DeliveryLease, underWay: KnownDelivery[]) {
  const { id, paused, enabled, maxConcurrency, ratePerSecond } = world.destination(delivery.destinationId)!;
  must(enabled && !paused && !world.gone.has(id), 'pacing', `${id} is held, and got an attempt.`);
  must(underWay.length < maxConcurrency, 'pacing', `${id} has ${underWay.length} of ${maxConcurrency} under way.`);
  must(attempt.startsAt >= delivery.notBefore, 'pacing', 'An attempt comes before its Retry-After.', delivery.id);
  const last = world.lastStarts.get(id);
  // A fast pace is kept in memory, so it starts afresh after a crash.
  if (last && ratePerSecond > 0 && (ratePerSecond < 1 || last.crashes === world.platform.crashes)) {
    const gap = attempt.startsAt - last.at;
    must(
      gap >= SECOND_MS / ratePerSecond - 1,
      'pacing',
      `${id} allows ${ratePerSecond}/s, and had a gap of ${gap} ms.`,
    );
  }
  world.lastStarts.set(id, { at: attempt.startsAt, crashes: world.platform.crashes });
}

function checkOrder(world: World, delivery: KnownDelivery, peers: KnownDelivery[]) {
  for (const peer of peers.filter(
    ({ orderingKey }) => orderingKey !== undefined && orderingKey === delivery.orderingKey,
  )) {
    must(!world.isLive(peer.lease), 'order', 'Two of one key are under way.', peer.id, delivery.id);
    const ahead = (peer.seq - delivery.seq || peer.n - delivery.n) < 0 && peer.opened.order < delivery.opened.order;
    if (!ahead || peer.status !== 'pending') continue;
    must(inspectDelivery(world, peer)?.status !== 'pending', 'order', 'One passed another.', delivery.id, peer.id);
  }
}

export function grantDelivery(world: World, lease: DeliveryLease): KnownDelivery {
  const { ticket, attempt, expiresAt, frozen, event } = lease;
  const delivery = world.deliveries.get(nameOf(ticket));
  must(delivery && !isRemoved(world, delivery), 'removal', 'A delivery that should not exist is sent.', ticket);
  world.tell(`lease ${nameOf(ticket)} #${attempt.number} ${lease.destinationId} until ${expiresAt}`);
  must(lease.destinationId === delivery.destinationId, 'outcome', 'It goes to another destination.', delivery.id);
  must(!world.isLive(delivery.lease), 'leases', 'A delivery is leased twice.', delivery.id);
  const view = inspectDelivery(world, delivery)!;
  must(view.status === 'pending' || (view.status === 'failed' && attempt.probe), 'outcome', 'It had ended.', view);
  must(attempt.number === view.attemptCount + 1, 'attempts', `The next is number ${attempt.number}.`, view);
  must(!delivery.heldBy || delivery.heldBy.verdict, 'runs', 'A delivery left before its verdict.', delivery.id);
  // A probe with a failed delivery has no ordering key.
  if (view.status === 'failed') delivery.orderingKey = undefined;

  const peers = [...world.deliveries.values()].filter(
    (peer) => peer !== delivery && peer.destinationId === delivery.destinationId && !peer.event.erased,
  );
  const underWay = peers.filter((peer) => world.isLive(peer.lease));
  if (!delivery.once) checkPace(world, delivery, lease, underWay);
  checkOrder(world, delivery, peers);

  if (frozen === 'event') delivery.frozen ??= delivery.event.bytes;
  if (frozen) world.mustBe(frozen === 'event' ? event.body : frozen.body, delivery.frozen!, delivery.id);
  else must(!delivery.frozen, 'bytes', 'A frozen body is to be rendered again.', delivery.id);
  if (!frozen) world.mustBe(event.body, delivery.event.bytes, delivery.id);
  delivery.lease = { token: ticket.token, expiresAt };
  delivery.leases += 1;
  return delivery;
}
