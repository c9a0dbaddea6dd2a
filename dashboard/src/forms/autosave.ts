import { useState } from 'react';
import { api, ApiError } from '~/api/client.ts';
import { refresh, remember } from '~/api/queries.ts';
import { createStore } from '~/lib/store.ts';
import { type EditOptions, type Form, isWithin, withPath } from './form.ts';
import { useLeaveGuard } from './leave-guard.ts';
import { useSteady } from './steady.ts';

interface Edit {
  name: string;
  value: unknown;
  problem: string | undefined;
  /** Still being typed. Half a value is never sent. */
  open: boolean;
}

interface State<T> {
  edits: Edit[];
  /** Applies the choice that the keyboard has reached in a list, and that is not confirmed yet. */
  heldChoice: (() => void) | null;
  /** The revision on which the edits were made. */
  base: number;
  saving: boolean;
  error: ApiError | null;
  /** The reply to the last save. */
  reply: T | null;
}

const applied = <T>(object: T, edits: Edit[]) =>
  edits.reduce((all, { name, value }) => withPath(all, name, value), object);

/** What the forms of one resource share: a queue, and the revisions that they made, which are no conflict. */
const authors = new Map<string, { queue: Promise<void>; revisions: Set<number> }>();

/** Waits for the saves that are under way, in any form. */
export const savesEnded = () => Promise.all([...authors.values()].map(({ queue }) => queue));

function createSaver<T extends { revision: number }>(path: string) {
  const author = authors.get(path) ?? { queue: Promise.resolve(), revisions: new Set<number>() };
  authors.set(path, author);
  const store = createStore<State<T>>({
    edits: [],
    heldChoice: null,
    base: 0,
    saving: false,
    error: null,
    reply: null,
  });
  const update = (changes: Partial<State<T>>) => store.set({ ...store.get(), ...changes });
  let focused: { target: EventTarget; revision: number } | null = null;

  async function send() {
    const { edits, base, error } = store.get();
    const ready = edits.filter(({ open, problem }) => !open && !problem);
    if (ready.length === 0 || error?.status === 412) return;
    update({ saving: true });
    let revision = base;
    while (author.revisions.has(revision + 1)) revision++;
    try {
      const reply = await api.patch<T>(path, applied({}, ready), revision);
      author.revisions.add(reply.revision);
      await remember(path, reply);
      update({
        edits: store.get().edits.filter((edit) => !ready.includes(edit)),
        base: reply.revision,
        error: null,
        reply,
      });
    } catch (failure) {
      if (!(failure instanceof ApiError)) throw failure;
      update({ error: failure });
    } finally {
      update({ saving: false });
    }
    void refresh();
  }

  /** One request at a time, since each needs the revision that the one before it made. */
  const save = () => (author.queue = author.queue.then(send));

  const close = (name?: string) =>
    update({
      edits: store
        .get()
        .edits.map((edit) => (edit.open && (name ?? edit.name) === edit.name ? { ...edit, open: false } : edit)),
    });

  return {
    store,
    focus: (target: EventTarget | null, revision: number) => {
      if (target !== focused?.target) focused = target && { target, revision };
    },
    set: (name: string, value: unknown, { save: when = 'now', problem }: EditOptions, seen: number) => {
      const { edits, base, saving } = store.get();
      const others = edits.filter((edit) => !isWithin(edit.name, name));
      const edit = { name, value, problem, open: when === 'leave' };
      update({
        edits: value === undefined ? others : [...others, edit],
        base: edits.length > 0 || saving ? base : (focused?.revision ?? seen),
      });
      if (when === 'now') void save();
    },
    holdChoice: (heldChoice: (() => void) | null) => update({ heldChoice }),
    leave(name: string) {
      close(name);
      void save();
    },
    settle: async () => {
      store.get().heldChoice?.();
      close();
      await save();
      return store.get().edits.length === 0;
    },
    discard: () => update({ edits: [], error: null }),
    async overwrite() {
      update({ base: (await api.get<T>(path)).revision, error: null });
      await save();
    },
  };
}

export interface Autosave<T = unknown> extends Form<T> {
  status: 'untouched' | 'unsaved' | 'saving' | 'saved' | 'refused' | 'conflict';
  error: ApiError | null;
  /** As the server has them. */
  saved: T;
  /** A field with the focus keeps its text, so what is typed there builds on the revision of that moment. */
  focus: (target: EventTarget | null) => void;
  /** Saves what can be saved, and says whether that was everything. */
  settle: () => Promise<boolean>;
  discard: () => void;
  /** After a conflict: applies the edits on top of the other person's. */
  overwrite: () => Promise<void>;
}

function statusOf({ edits, heldChoice, saving, error, reply }: State<unknown>): Autosave['status'] {
  if (saving) return 'saving';
  if (edits.length === 0 && heldChoice) return 'unsaved';
  if (edits.length === 0) return reply ? 'saved' : 'untouched';
  if (error) return error.status === 412 ? 'conflict' : 'refused';
  return 'unsaved';
}

/**
 * A form that PATCHes `path` with what changes, under `If-Match`. Setting a field to undefined withdraws its edit.
 * Give the component a `key` if `path` can change.
 */
export function useAutosave<T extends { revision: number }>(path: string, read: T): Autosave<T> {
  const [{ store, set, focus, ...saver }] = useState(() => createSaver<T>(path));
  const state = store.use();
  const { edits, reply } = state;
  const error = edits.length > 0 ? state.error : null;
  const saved = reply && reply.revision > read.revision ? reply : read;

  useLeaveGuard(() => store.get().edits.length > 0 || store.get().heldChoice !== null, saver.settle);

  const held = edits.flatMap(({ name, problem, open }) => (problem && !open ? { path: name, message: problem } : []));
  const outcome = useSteady({ problems: [...held, ...(error?.fields ?? [])], status: statusOf(state), error });
  return {
    ...saver,
    ...outcome,
    saved,
    focus: (target) => focus(target, saved.revision),
    values: applied(saved, edits),
    set: (name, value, options = {}) => set(name, value, options, saved.revision),
  };
}
