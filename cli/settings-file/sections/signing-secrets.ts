import { isRecord } from '../../../core/api/patch.ts';
import type { SigningSecretView } from '../../../core/api/signing-secret.ts';
import { verificationSchema } from '../../../core/api/verification.ts';
import { providerNamed } from '../../../core/providers/index.ts';
import { optionsOf, secretSlots } from '../../../core/providers/verification.ts';
import { MASK } from '../../../core/secrets/mask.ts';
import { withSecretMasks } from '../../../core/settings-file/masks.ts';
import { signingSecretEntry } from '../../../core/settings-file/schema.ts';
import { byName } from '../exporting.ts';
import type { Entry, Planning } from '../planning.ts';
import { deletion, type Section, type Step, uniquelyNamed } from '../section.ts';

const KIND = 'named secret';
const PATH = '/signing-secrets';

/** A new value must suit the providers of the webhooks that use it now, and of those that will. */
function problemWith(planning: Planning, file: Entry, secret: string, references: unknown[]) {
  const stored = planning.workspace.webhooks.map(withSecretMasks);
  const wanted = planning.entries(file, 'webhooks').map(({ fields }) => fields);
  for (const { name, verification } of [...stored, ...wanted]) {
    if (!isRecord(verification)) continue;
    const [pasted] = secretSlots.find(([, named]) => references.includes(verification[named])) ?? [];
    if (!pasted) continue;
    if (verification[pasted]) return `cannot be used beside the ${pasted} of the webhook ${String(name)}`;
    const { data } = verificationSchema.safeParse({ ...verification, secret: null, secondSecret: null });
    const problem = data && providerNamed(data.provider).secretProblem?.(secret, optionsOf(data));
    if (problem) return `${problem} (for the webhook ${String(name)})`;
  }
  return undefined;
}

async function planSecret(planning: Planning, file: Entry, entry: Entry & { name: string }): Promise<Step[]> {
  const { client, source, workspace } = planning;
  const { name } = entry;
  const id = workspace.signingSecrets.find((each) => each.name === name)?.id;
  planning.announce('sec', name, id);
  const answer = await planning.ask({ ...entry, kind: 'signingSecret', id, stored: id ? { secret: MASK } : undefined });
  if (!answer?.changes.length) return [];

  const problem = problemWith(planning, file, planning.text(entry, 'secret') ?? '', [name, id ?? name]);
  if (problem) source.refuse(entry.at, 'secret', problem);
  const run = async () => {
    const saved = await (id
      ? client.patch<SigningSecretView>(`${PATH}/${id}`, answer.body())
      : client.post<SigningSecretView>(PATH, { ...answer.body(), workspaceId: client.workspaceId }));
    planning.announce('sec', name, saved.id);
    return { id: saved.id };
  };
  return [{ action: id ? 'update' : 'create', kind: KIND, name, changes: answer.changes, run }];
}

export const signingSecrets: Section = {
  export(exporting) {
    const entries = byName(exporting.workspace.signingSecrets).map(({ name }) =>
      exporting.entry(signingSecretEntry, { name, secret: MASK }, [name]),
    );
    return entries.length > 0 ? { signingSecrets: entries } : {};
  },

  async plan(planning, file) {
    // A file without this section leaves named secrets to someone else.
    if (!file.fields['signingSecrets']) return [];
    const entries = uniquelyNamed(planning, planning.entries(file, 'signingSecrets'));
    const steps = await Promise.all(entries.map((entry) => planSecret(planning, file, entry)));
    const others = planning.workspace.signingSecrets.filter(
      ({ name }) => !entries.some((entry) => entry.name === name),
    );
    return [...steps.flat(), ...others.map(({ id, name }) => deletion(planning, KIND, name, PATH, id))];
  },
};
