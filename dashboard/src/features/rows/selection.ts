import { useState } from 'react';
import { isUnfinished, type RowSelection, type RowSend } from '~core/api/row-send.ts';
import type { Key, RowCondition } from '~core/api/view.ts';
import type { ShownRow } from '~core/rows/page.ts';

export type Selection = ReturnType<typeof useSelection>;

/**
 * Either the ticked rows, or all that match but for the unticked ones. It lasts across pages, and ends with its filter.
 * It is locked while a send or its resend reads it, and is kept if that ends without a document.
 */
export function useSelection(filter: RowCondition[], total: number, sends: RowSend[]) {
  const nothing = { of: JSON.stringify(filter), all: false, marked: new Set<string>(), sendId: '', isLocked: false };
  const [state, setState] = useState(nothing);
  const { all, marked, sendId, isLocked } = state;
  const send = sends.find(({ id }) => id === sendId);
  if (state.of !== nothing.of || send?.eventId || send?.status === 'nothing_to_send') setState(nothing);
  else if (send && isUnfinished(send.status) !== isLocked) setState({ ...state, isLocked: !isLocked });
  const keys = [...marked].map((text) => JSON.parse(text) as Key);
  const request: RowSelection = all ? { all, filter, except: keys } : { keys };
  return {
    all,
    request,
    isLocked,
    lockFor: ({ id }: RowSend) => setState({ ...state, sendId: id, isLocked: true }),
    count: all ? Math.max(0, total - marked.size) : marked.size,
    has: ({ key }: ShownRow) => all !== marked.has(JSON.stringify(key)),
    tick(rows: ShownRow[], on: boolean) {
      const next = new Set(marked);
      for (const { key } of rows) if (key !== null) next[on === all ? 'delete' : 'add'](JSON.stringify(key));
      setState({ ...state, marked: next, sendId: '' });
    },
    selectAll: () => setState({ ...nothing, all: true }),
    clear: () => setState(nothing),
  };
}
