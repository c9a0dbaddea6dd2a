import { isSafeNumber, parse } from 'lossless-json';
import { useState } from 'react';
import { isoTime } from '~core/api/common.ts';
import type { Schedule } from '~core/api/schedule.ts';
import { dueAfter } from '~core/events/schedules.ts';
import { linkLimits } from '~core/limits.ts';
import { api, ApiError } from '~/api/client.ts';
import { useAction } from '~/api/queries.ts';
import { Editor } from '~/editor/editor.tsx';
import type { OfWebhook } from '~/features/configuration/cards.tsx';
import { SelectField, SwitchField } from '~/forms/choice-fields.tsx';
import { Labelled, Row } from '~/forms/labelled.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { Badge } from '~/ui/badge.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { Ago } from '~/ui/time.tsx';
import { EntriesCard } from './entries.tsx';

type Timing = Pick<Schedule, 'cron' | 'timeZone'>;

const DUE = {
  weekday: 'short',
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
} as const;

/** None while the expression is not whole. */
function nextTimes(timing: Timing, count: number, after = Date.now()): number[] {
  try {
    const due = count > 0 ? dueAfter(timing, after) : null;
    return due === null ? [] : [due, ...nextTimes(timing, count - 1, due)];
  } catch {
    return [];
  }
}

/** `stopped` says why it does not fire. */
function NextTimes({ cron, timeZone, stopped }: Timing & { stopped: string | undefined }) {
  const times = nextTimes({ cron: cron.trim(), timeZone }, 3);
  if (!times[0]) return 'Minute, hour, day of the month, month and day of the week.';
  if (stopped) return stopped;
  const [first, ...later] = times.map((time) => new Date(time).toLocaleString(undefined, { ...DUE, timeZone }));
  return (
    <>
      Next <Ago time={isoTime(times[0])} due />, on {first}
      {later.length > 0 && `; then ${later.join(' and ')}`}
    </>
  );
}

function whyStopped(webhook: OfWebhook['webhook'], { enabled }: Schedule) {
  if (!webhook.enabled) return 'It does not fire while the webhook is disabled.';
  return enabled ? undefined : 'It does not fire while it is paused.';
}

/** A number that JavaScript would round becomes text, as it does in the API. */
function readPayload(text: string) {
  try {
    return { payload: parse(text.trim() || '{}', null, (digits) => (isSafeNumber(digits) ? Number(digits) : digits)) };
  } catch {
    return { problem: 'This is not valid JSON.' };
  }
}

function ScheduleDialog({ webhook, name, onClose }: OfWebhook & { name: string; onClose: () => void }) {
  const { id, schedules, revision } = webhook;
  const found = schedules.findIndex((schedule) => schedule.name === name);
  const index = found < 0 ? schedules.length : found;
  const timeZone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const initial = schedules[index] ?? { name: '', cron: '0 9 * * MON-FRI', timeZone, payload: {}, enabled: true };
  const [text, setText] = useState(JSON.stringify(initial.payload, null, 2));
  const form = useSubmission(initial, async (schedule) => {
    await api
      .patch(`/webhooks/${id}`, { schedules: schedules.toSpliced(index, 1, schedule) }, revision)
      .catch((error: ApiError) => {
        const fields = error.fields.map(({ path, message }) => ({
          path: path.replace(`schedules[${index}].`, ''),
          message,
        }));
        throw new ApiError(error.status, error.code, error.message, fields);
      });
    onClose();
  });
  function changePayload(typed: string) {
    const { payload, problem } = readPayload(typed);
    setText(typed);
    form.set('payload', payload, { problem });
  }
  const zones = [...new Set([initial.timeZone, 'UTC', ...Intl.supportedValuesOf('timeZone')])];
  return (
    <Dialog title={name ? `Edit ${name}` : 'New schedule'} shape="medium" onClose={onClose}>
      <SubmitForm form={form} action="Save" onCancel={onClose}>
        <Row>
          <TextField name="name" label="Name" required placeholder="Daily report" />
          <SelectField name="timeZone" label="Time zone" choices={zones.map((zone) => [zone, zone])} />
        </Row>
        <TextField
          name="cron"
          label="Cron expression"
          mono
          required
          hint={<NextTimes {...form.values} stopped={whyStopped(webhook, form.values)} />}
        />
        <Labelled label="Payload" problem={form.problems.find(({ path }) => path === 'payload')?.message}>
          {() => <Editor label="Payload" language="json" lines={4} value={text} onChange={changePayload} />}
        </Labelled>
        <SwitchField name="enabled" label="Enabled" />
      </SubmitForm>
    </Dialog>
  );
}

const Shown = ({ name, cron, timeZone, enabled, stopped }: Schedule & { stopped: string | undefined }) => (
  <>
    <p className="flex flex-wrap items-center gap-x-2">
      <span className="font-medium">{name}</span> <code>{cron}</code> <span className="text-muted">{timeZone}</span>
      {!enabled && <Badge>Paused</Badge>}
    </p>
    {enabled && (
      <p className="text-xs text-muted">
        <NextTimes cron={cron} timeZone={timeZone} stopped={stopped} />
      </p>
    )}
  </>
);

export default function SchedulesCard({ webhook }: OfWebhook) {
  const { id, schedules, revision } = webhook;
  const remove = useAction((name: string) =>
    api.patch(`/webhooks/${id}`, { schedules: schedules.filter((each) => each.name !== name) }, revision),
  );
  return (
    <EntriesCard
      title="Schedules"
      about="Each fires this webhook with a payload, once per due time"
      what="schedule"
      most={linkLimits.schedules}
      entries={schedules.map((schedule) => ({
        name: schedule.name,
        content: <Shown {...schedule} stopped={whyStopped(webhook, schedule)} />,
      }))}
      onceRemoved="It fires no more."
      onRemove={remove.mutate}
      dialog={(name, onClose) => <ScheduleDialog webhook={webhook} name={name} onClose={onClose} />}
    />
  );
}
