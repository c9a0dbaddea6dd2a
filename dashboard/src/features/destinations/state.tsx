import { Link } from '@tanstack/react-router';
import { formatDeliveryCount } from '~core/api/delivery-count.ts';
import type { DestinationView } from '~core/api/destination.ts';
import { api } from '~/api/client.ts';
import { useAction } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { humanize, plural, sentence } from '~/lib/format.ts';
import { Button } from '~/ui/button.tsx';
import { Figures } from '~/ui/card.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Ago } from '~/ui/time.tsx';

interface Props {
  destination: DestinationView;
}

function Remedy({ label, act }: { label: string; act: () => Promise<unknown> }) {
  const action = useAction(act);
  if (!useSession().can('webhooks:write')) return null;
  return (
    <Button small busy={action.isPending} onClick={() => action.mutate()}>
      {label}
    </Button>
  );
}

/** Why deliveries are not going out, each with its way out. */
export function Hindrances({ destination }: Props) {
  const { id, enabled, paused, pausedReason, health, circuitState, lastError, failingSince, nextProbeAt } = destination;
  const path = `/destinations/${id}`;
  const isClosed = circuitState === 'closed';
  // A waiting delivery is tried when the circuit lets it, which may be before the probe.
  const [nextTryAt] = [nextProbeAt, destination.backlog > 0 && destination.circuitOpenUntil]
    .filter((time) => typeof time === 'string')
    .toSorted();
  return (
    <>
      {!enabled && (
        <Notice
          title="This destination is disabled"
          actions={<Remedy label="Enable" act={() => api.patch(path, { enabled: true })} />}
        >
          New events skip it.
        </Notice>
      )}
      {paused && (
        <Notice
          tone="warn"
          title={pausedReason ? 'Postern paused this destination' : 'This destination is paused'}
          actions={<Remedy label="Resume" act={() => api.patch(path, { paused: false })} />}
        >
          {pausedReason && sentence(pausedReason)} New events wait for it.
        </Notice>
      )}
      {failingSince && (health !== 'healthy' || !isClosed) && (
        <Notice
          tone={health === 'down' ? 'bad' : 'warn'}
          title={
            <>
              It started failing <Ago time={failingSince} />
            </>
          }
          actions={!isClosed && <Remedy label="Reset circuit" act={() => api.post(`${path}/reset-circuit`)} />}
        >
          {lastError && sentence(lastError)} {!isClosed && 'Deliveries wait for the circuit to close. '}
          {destination.awaitingRecovery > 0 &&
            `Once it answers, recovery redelivers what failed in this outage: ${formatDeliveryCount(destination.awaitingRecovery)} so far. `}
          {nextTryAt && !paused && (
            <>
              It is tried again <Ago due time={nextTryAt} />.
            </>
          )}
        </Notice>
      )}
    </>
  );
}

export function StateFigures({ destination }: Props) {
  const {
    id,
    webhookId,
    health,
    failuresInARow,
    circuit,
    circuitState,
    circuitOpenUntil,
    backlog,
    oldestPendingAt,
    deadLetters,
  } = destination;
  const circuitNotes = {
    closed: circuit.enabled && `Opens after ${plural(circuit.failureThreshold, 'failure')}`,
    open: circuitOpenUntil && (
      <>
        Tries again <Ago due time={circuitOpenUntil} />
      </>
    ),
    half_open: 'The next attempt decides',
  };
  return (
    <Figures
      figures={[
        { label: 'Health', value: humanize(health), note: `${plural(failuresInARow, 'failure')} in a row` },
        { label: 'Circuit', value: circuit.enabled ? humanize(circuitState) : 'Off', note: circuitNotes[circuitState] },
        {
          label: 'Backlog',
          value: formatDeliveryCount(backlog),
          note: oldestPendingAt ? (
            <>
              The oldest came <Ago time={oldestPendingAt} />
            </>
          ) : (
            'Nothing is waiting'
          ),
        },
        {
          label: 'Dead letters',
          value: formatDeliveryCount(deadLetters),
          note: deadLetters > 0 && (
            <Link to="/dead-letters" search={{ webhookId, destinationId: id }} className="link">
              Review and redeliver
            </Link>
          ),
        },
      ]}
    />
  );
}
