import type { FieldChange } from '../../core/api/plan.ts';
import type { Tree } from '../../core/settings-file/trees.ts';
import type { Exporting } from './exporting.ts';
import type { Entry, Planning } from './planning.ts';

/** What is known only once a step has run. */
export interface Outcome {
  id: string;
  url?: string;
  signingSecret?: string;
}

/** One write. Deletions run after all else, and only with `--prune`. */
export interface Step {
  action: 'create' | 'update' | 'delete';
  kind: string;
  name: string;
  /** Of what it deletes. */
  id?: string;
  changes: FieldChange[];
  /** Finds out why it must not run. Only asked with `--prune`. */
  obstacle?: () => Promise<string | undefined> | string | undefined;
  run: () => Promise<Outcome>;
}

/** A field at the top of the file, with all that is below it. */
export interface Section {
  export: (exporting: Exporting) => Tree;
  /** Problems go to `planning.source`, and stop the apply before any step runs. */
  plan: (planning: Planning, file: Entry) => Promise<Step[]>;
}

/** Refuses the change if someone made another since the workspace was read. */
export const ifUnchanged = ({ revision }: { revision: number }) => ({ 'if-match': `${revision}` });

export function deletion({ client }: Planning, kind: string, name: string, path: string, id: string): Step {
  return {
    action: 'delete',
    kind,
    name,
    id,
    changes: [],
    run: () => client.delete(`${path}/${id}`).then(() => ({ id })),
  };
}

/** Names are how entries are recognized, so a second entry of one name is refused. */
export function uniquelyNamed(planning: Planning, entries: Entry[]): (Entry & { name: string })[] {
  const seen = new Set<string>();
  return entries.map((entry) => {
    const name = planning.text(entry, 'name') ?? '';
    if (name && seen.has(name)) planning.source.refuse(entry.at, 'name', `"${name}" is in the file twice`);
    seen.add(name);
    return { ...entry, name };
  });
}
