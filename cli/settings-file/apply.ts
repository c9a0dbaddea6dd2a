import pMap from 'p-map';
import { sectionNames } from '../../core/settings-file/schema.ts';
import { mapTexts } from '../../core/settings-file/trees.ts';
import type { Client } from '../client.ts';
import { CliError } from '../errors.ts';
import { inputName, readInput } from '../files.ts';
import { canPrompt, confirm } from '../input.ts';
import { note, printJson, styled } from '../output.ts';
import { startProgress } from '../progress.ts';
import { counted } from '../views/parts.ts';
import { Environment } from './environment.ts';
import { Planning } from './planning.ts';
import { printOutcomes, printStep, printSummary } from './report.ts';
import type { Outcome, Step } from './section.ts';
import { sections } from './sections/index.ts';
import { SettingsSource } from './source.ts';
import { CONCURRENCY, readWorkspace } from './workspace.ts';

export interface ApplyOptions {
  dryRun?: boolean;
  exitCode?: boolean;
  prune?: boolean;
  yes?: boolean;
  json?: boolean;
}

/** Every check, and no write. */
async function plan(client: Client, source: SettingsSource, environment: Environment, prune = false) {
  const unknown = Object.keys(source.values).filter((key) => !sectionNames.includes(key) && !key.startsWith('x-'));
  for (const key of unknown) source.refuse([], key, `is not a known field; a file has ${sectionNames.join(', ')}`);

  const texts: string[] = [];
  mapTexts(source.values, (text) => texts.push(environment.fill(text).text.trim()));
  const planning = new Planning(client, source, environment, await readWorkspace(client, texts));
  const writes: Step[] = [];
  let deletions: Step[] = [];
  for (const section of sections) {
    const steps = await section.plan(planning, { at: [], fields: source.values });
    writes.push(...steps.filter(({ action }) => action !== 'delete'));
    deletions = [...steps.filter(({ action }) => action === 'delete'), ...deletions];
  }
  deletions = deletions.filter(({ id = '' }) => !planning.referredTo.has(id));
  const obstacles = await pMap(prune ? deletions : [], (step) => step.obstacle?.(), { concurrency: CONCURRENCY });
  for (const [index, { kind, name }] of deletions.entries()) {
    const obstacle = obstacles[index];
    if (obstacle) source.conflict(`The ${kind} ${name} cannot be deleted: ${obstacle}`);
  }
  source.stopIfWrong(environment.hide);

  const shown = (step: Step): Step => ({
    ...step,
    ...mapTexts({ name: step.name, changes: step.changes }, environment.hide),
  });
  return { steps: [...writes, ...(prune ? deletions : [])].map(shown), left: prune ? [] : deletions };
}

async function run(steps: Step[], outcomes: Outcome[], hide: Environment['hide']) {
  const progress = startProgress();
  for (const step of steps) {
    progress.update(`${outcomes.length} of ${counted(steps.length, 'change')}`);
    try {
      outcomes.push(await step.run());
    } catch (error) {
      if (!(error instanceof CliError)) throw error;
      const state = `${outcomes.length} of ${counted(steps.length, 'change')} made. The same command makes the rest.`;
      throw new CliError(
        `Could not ${step.action} the ${step.kind} ${step.name}: ${hide(error.message)}\n${state}`,
        error.failure,
      );
    } finally {
      progress.clear();
    }
  }
}

export async function applySettings(client: Client, file: string, options: ApplyOptions) {
  const { json, prune, exitCode, dryRun = exitCode } = options;
  const source = new SettingsSource(inputName(file), await readInput(file));
  const environment = new Environment(process.env);
  const progress = startProgress();
  progress.update(`Checking ${source.name}`);
  const { steps, left } = await plan(client, source, environment, prune).finally(() => progress.clear());

  if (!json) steps.forEach(printStep);
  const unset = [...environment.unsetButStored].toSorted();
  if (unset.length > 0) note(styled('yellow', `Unset, so the stored secrets stay: ${unset.join(', ')}`));
  if (left.length > 0)
    note(`Not in the file, and kept without --prune: ${left.map(({ kind, name }) => `${kind} ${name}`).join(', ')}`);

  const deletions = steps.filter(({ action }) => action === 'delete').length;
  if (deletions > 0 && !dryRun && canPrompt())
    await confirm(`Apply ${source.name}, with ${counted(deletions, 'deletion')}? History is deleted too.`, options);

  const outcomes: Outcome[] = [];
  try {
    if (!dryRun) await run(steps, outcomes, environment.hide);
  } finally {
    // Also after a failure: a generated secret is shown only once.
    const changes = steps.map(({ action, kind, name, changes: fields }, index) => ({
      action,
      kind,
      name,
      fields,
      applied: index < outcomes.length,
      ...outcomes[index],
    }));
    if (json)
      printJson({ changes, notInFile: left.map(({ id, kind, name }) => ({ id, kind, name })), unsetVariables: unset });
    else printOutcomes(changes);
  }
  if (!json) printSummary(steps, dryRun);
  if (exitCode && steps.length > 0) throw new CliError(`The workspace differs from ${source.name}.`);
}
