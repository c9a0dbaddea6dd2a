import type { CredentialView } from '../../../core/api/credential.ts';
import { credentialLimits } from '../../../core/limits.ts';
import { credentialEntry } from '../../../core/settings-file/schema.ts';
import { valueAt } from '../../../core/settings-file/trees.ts';
import { byName } from '../exporting.ts';
import type { Entry, Planning } from '../planning.ts';
import { deletion, type Section, type Step, uniquelyNamed } from '../section.ts';

const KIND = 'credential';
const PATH = '/credentials';

async function planCredential(planning: Planning, { name, ...entry }: Entry & { name: string }): Promise<Step[]> {
  const { client, workspace } = planning;
  const current = workspace.credentials.find((each) => each.name === name);
  planning.credentialTypes.set(name, String(valueAt(entry.fields, ['settings', 'type'])));
  const answer = await planning.ask({ ...entry, kind: KIND, id: current?.id, stored: current });
  if (!answer?.changes.length) return [];

  const run = async () => {
    const { id } = await (current
      ? client.patch<CredentialView>(`${PATH}/${current.id}`, answer.body())
      : client.post<CredentialView>(PATH, { ...answer.body(), workspaceId: client.workspaceId }));
    return { id };
  };
  return [{ action: current ? 'update' : 'create', kind: KIND, name, changes: answer.changes, run }];
}

export const credentials: Section = {
  export(exporting) {
    const all = byName(exporting.workspace.credentials);
    return all.length > 0
      ? { credentials: all.map((each) => exporting.entry(credentialEntry, each, [each.name])) }
      : {};
  },

  async plan(planning, file) {
    // A file without this section leaves credentials to someone else.
    if (!file.fields['credentials']) return [];
    const entries = uniquelyNamed(planning, planning.entries(file, 'credentials'));
    const steps = await Promise.all(entries.map((entry) => planCredential(planning, entry)));
    const others = planning.workspace.credentials.filter(({ name }) => !planning.credentialTypes.has(name));
    const most = credentialLimits.perWorkspace;
    if (entries.length + others.length > most)
      planning.source.refuse([], 'credentials', `can be at most ${most}, with those that are not in the file`);
    const deletions = others.map(({ id, name }) => ({
      ...deletion(planning, KIND, name, PATH, id),
      obstacle: () => planning.neededByRuns((flow) => flow.credentials.some((each) => each.name === name)),
    }));
    return [...steps.flat(), ...deletions];
  },
};
