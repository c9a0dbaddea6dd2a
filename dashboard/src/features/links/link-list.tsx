import { Pause, Pencil, Play, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { z } from 'zod';
import type { linksOfWebhookSchema, LinkView, NodeOrChain } from '~core/api/link.ts';
import { api } from '~/api/client.ts';
import { LIVE_MS, useAction, useConfirmedAction, useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { formatSeconds, humanize, plural, sentence } from '~/lib/format.ts';
import { Badge } from '~/ui/badge.tsx';
import { Button } from '~/ui/button.tsx';
import { Menu } from '~/ui/menu.tsx';
import { Ago } from '~/ui/time.tsx';
import { End } from './ends.tsx';
import { EditLinkDialog, NewLinkDialog, type Place } from './link-dialog.tsx';
import { NodeOrChainRow } from './nodes-and-chains.tsx';

export const useLinks = (webhookId: string) =>
  useResource<z.output<typeof linksOfWebhookSchema>>(`/webhooks/${webhookId}/links`, {}, { everyMs: LIVE_MS });

const TONES = { active: 'good', waiting: 'warn', paused: 'neutral' } as const;

function Actions({ link, name }: { link: LinkView; name: string }) {
  const [editing, setEditing] = useState(false);
  const path = `/links/${link.id}`;
  const toggle = useAction(() => api.patch(path, { enabled: !link.enabled }));
  const about = 'It goes from both ends, with its count. To stop it for a while, pause it instead.';
  const remove = useConfirmedAction(
    { title: `Remove the link with ${name}?`, about, action: 'Remove', danger: true },
    () => api.delete(path),
    'The link is removed.',
  );
  const items = [
    { label: 'Edit', icon: Pencil, run: () => setEditing(true) },
    { label: link.enabled ? 'Pause' : 'Enable', icon: link.enabled ? Pause : Play, run: toggle.mutate },
    { label: 'Remove', icon: Trash2, danger: true, run: remove },
  ];
  return (
    <>
      <Menu label={`Actions for the link with ${name}`} items={items} />
      {editing && <EditLinkDialog link={link} onClose={() => setEditing(false)} />}
    </>
  );
}

function LinkRow({ link, direction }: { link: LinkView; direction: Place['direction'] }) {
  const { kind, state, reason, mode, timeoutSeconds, sourceNodeName, firedCount, lastFiredAt } = link;
  const end = direction === 'outgoing' ? link.target : link.source;
  const timing = mode === 'sync' ? `Sync, up to ${formatSeconds(timeoutSeconds)}` : 'Async';
  return (
    <li className="flex items-center gap-2 py-2 pr-1.5 pl-3">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <End end={end} />
          {kind === 'tool' && <Badge tone="accent">AI tool</Badge>}
          <Badge dot tone={TONES[state]}>
            {humanize(state)}
          </Badge>
        </p>
        <p className="mt-0.5 text-xs text-muted">
          {kind === 'tool'
            ? `Set in the AI node ${sourceNodeName ?? 'of its source'}`
            : sourceNodeName
              ? `From ${sourceNodeName} · ${timing}`
              : timing}
          {lastFiredAt ? (
            <>
              {' '}
              · Fired {plural(firedCount, 'time')}, last <Ago time={lastFiredAt} />
            </>
          ) : (
            kind === 'link' && ' · Not fired yet'
          )}
        </p>
        {reason && <p className="text-xs text-warn">{sentence(reason)}</p>}
      </div>
      {useSession().can('webhooks:write') && kind === 'link' && (
        <Actions link={link} name={end.name ?? 'another workspace'} />
      )}
    </li>
  );
}

export function LinkList({
  title,
  links,
  nodesAndChains = [],
  empty,
  ...place
}: Place & { title: string; links: LinkView[]; nodesAndChains?: NodeOrChain[]; empty: string }) {
  const [adding, setAdding] = useState(false);
  return (
    <div role="group" aria-label={title} className="stack gap-1.5">
      <div className="flex min-h-7 items-center justify-between gap-2">
        <h3 className="font-medium">{title}</h3>
        {useSession().can('webhooks:write') && (
          <Button small icon={Plus} onClick={() => setAdding(true)}>
            Add link
          </Button>
        )}
      </div>
      {links.length + nodesAndChains.length === 0 ? (
        <p className="text-muted">{empty}</p>
      ) : (
        <ul className="divide-y rounded-md border">
          {links.map((link, index) => (
            <LinkRow key={`${link.id} ${index}`} link={link} direction={place.direction} />
          ))}
          {nodesAndChains.map((row, index) => (
            <NodeOrChainRow key={index} row={row} direction={place.direction} />
          ))}
        </ul>
      )}
      {adding && <NewLinkDialog {...place} onClose={() => setAdding(false)} />}
    </div>
  );
}
