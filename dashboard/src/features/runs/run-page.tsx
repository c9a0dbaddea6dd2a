import { Link } from '@tanstack/react-router';
import { ReactFlowProvider } from '@xyflow/react';
import { useMemo, useState } from 'react';
import type { Run } from '~core/api/run.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { stringifyValue, type Value } from '~core/payloads/value.ts';
import { useWorkspaceOf } from '~/app/session.ts';
import { Canvas } from '~/features/flows/canvas/canvas.tsx';
import { placed } from '~/features/flows/canvas/layout.ts';
import { nodeIn } from '~/features/flows/graph.ts';
import { useWebhook } from '~/features/webhooks/queries.ts';
import { formatTime, sentence } from '~/lib/format.ts';
import { usePathParameter } from '~/lib/hooks.ts';
import { Button } from '~/ui/button.tsx';
import { Card, Facts } from '~/ui/card.tsx';
import { Pairs } from '~/ui/code.tsx';
import { Copyable } from '~/ui/copy.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Page } from '~/ui/page.tsx';
import { Loaded } from '~/ui/states.tsx';
import { Ago, Time } from '~/ui/time.tsx';
import { RunActions } from './actions.tsx';
import { durationOf, LevelBadge, TriggerBadge } from './cells.tsx';
import { useRun } from './queries.ts';
import { RUN_LOOKS, RunBadge } from './status.tsx';
import { Steps } from './steps.tsx';

interface Props {
  run: Run;
  webhook: WebhookView;
}

const WAITS = {
  step: 'A step is under way.',
  turn: 'It goes on as soon as it has its turn.',
  retry: 'A step failed, and is tried again',
  delay: 'A Delay holds it. It goes on',
  webhook: 'It waits for the flow of a webhook that it fired.',
};

function Standing({ run: { status, reason, waitingFor, nextStepAt } }: { run: Run }) {
  if (status !== 'pending') return reason && <Notice tone={RUN_LOOKS[status].tone}>{sentence(reason)}</Notice>;
  const isTimed = nextStepAt && (waitingFor === 'retry' || waitingFor === 'delay');
  return (
    <Notice tone="warn">
      {WAITS[waitingFor ?? 'turn']}{' '}
      {isTimed && (
        <>
          <Ago time={nextStepAt} due /> (<Time time={nextStepAt} />
          ).
        </>
      )}
    </Notice>
  );
}

function Path({ run, webhook }: Props) {
  const [selected, select] = useState<string>();
  const flow = useMemo(() => run.flow && placed(run.flow), [run.flow]);
  const node = flow ? nodeIn(flow, selected) : undefined;
  return (
    <div className="flex overflow-hidden rounded-lg border max-lg:flex-col lg:has-[.react-flow]:h-144">
      {flow && (
        <div className="min-w-0 grow max-lg:h-104 max-lg:border-b lg:basis-1/2 lg:border-r">
          <ReactFlowProvider>
            <Canvas flow={flow} webhookName={webhook.name} run={run} selected={selected} onSelect={select} />
          </ReactFlowProvider>
        </div>
      )}
      <div className="stack min-w-0 grow auto-rows-max gap-2 overflow-y-auto p-4 pt-2.5 lg:basis-1/2">
        <div className="flex h-7 items-center justify-between gap-2">
          <h2 className="truncate font-semibold">{node ? `Steps of ${node.name}` : 'Steps'}</h2>
          {node && (
            <Button small variant="ghost" onClick={() => select(undefined)}>
              All steps
            </Button>
          )}
        </div>
        <Steps runId={run.id} nodeId={node?.id} />
      </div>
    </div>
  );
}

function Details({ run, webhook }: Props) {
  const { id, eventId, correlationId, callerRunId, flow, flowVersion, createdAt } = run;
  const facts = {
    Id: <Copyable text={id} what="the run's id" />,
    'Correlation id': <Copyable text={correlationId} what="the correlation id" />,
    Started: formatTime(createdAt),
    Took: durationOf(run),
    Flow: flow && (
      <Link to={`/webhooks/${webhook.id}/flow`} className="link">
        {flowVersion === null ? 'A draft' : `Version ${flowVersion}`}
      </Link>
    ),
    Related: (
      <span className="flex flex-wrap gap-x-3 *:[a]:whitespace-nowrap">
        <Link to={`/events/${eventId}`} className="link">
          Its event
        </Link>
        {callerRunId && (
          <Link to={`/runs/${callerRunId}`} className="link">
            The run that fired it
          </Link>
        )}
        <Link to="/runs" search={{ correlationId }} className="link">
          Linked runs
        </Link>
        <Link to="/runs/logs" search={{ correlationId }} className="link">
          Their logs
        </Link>
      </span>
    ),
  };
  return (
    <Card title="Details">
      <Facts facts={facts} />
    </Card>
  );
}

function Story(props: Props) {
  const { run, webhook } = props;
  useWorkspaceOf(webhook.workspaceId);
  const params = Object.entries(run.params).map(([name, value]): [string, string] => [
    name,
    stringifyValue(value as Value),
  ]);
  return (
    <Page
      title={`Run of ${webhook.name}`}
      crumbs={[
        { label: 'Runs', to: '/runs' },
        { label: webhook.name, to: `/webhooks/${webhook.id}/runs` },
      ]}
      badges={
        <>
          <RunBadge status={run.status} />
          <TriggerBadge run={run} />
        </>
      }
      actions={<RunActions run={run} />}
    >
      <Standing run={run} />
      <Path {...props} />
      <div className="stack items-start lg:grid-cols-2">
        <Details {...props} />
        <div className="stack">
          {params.length > 0 && (
            <Card title="Parameters">
              <Pairs pairs={params} />
            </Card>
          )}
          <Card title="Log" about={run.logs.length === 0 && 'No warnings and no errors.'} flush>
            {run.logs.length > 0 && (
              <ul className="divide-y">
                {run.logs.map(({ at, level, message }, index) => (
                  <li key={index} className="flex items-start gap-2 px-4 py-2">
                    <LevelBadge level={level} />
                    <span className="min-w-0 flex-1 wrap-anywhere">{message}</span>
                    <span className="text-xs/5 text-muted max-sm:hidden">
                      <Time time={at} />
                    </span>
                  </li>
                ))}
              </ul>
            )}
          </Card>
        </div>
      </div>
    </Page>
  );
}

export default function RunPage() {
  const found = useRun(usePathParameter('id'));
  const owner = useWebhook(found.data?.webhookId);
  return (
    <Loaded query={found}>
      {(run) => <Loaded query={owner}>{(webhook) => <Story run={run} webhook={webhook} />}</Loaded>}
    </Loaded>
  );
}
