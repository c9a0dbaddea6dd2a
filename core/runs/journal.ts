// A run's agenda and its steps so far, within their limits.
import type { LogEntry } from '../api/run.ts';
import type { Verdict } from '../flows/outcome.ts';
import { runLimits } from '../limits.ts';
import { isoTime } from '../time.ts';
import type { Answer, RunProgress, RunState, Step, Task } from './state.ts';
import type { Trail } from './trail.ts';

const LONGEST_REASON = 500;

type Told = Pick<Step, 'name' | 'type' | 'status' | 'startedAt'> & Partial<Step>;

interface Message {
  /** Quotes no payload or reply, since it outlives the event. */
  summary: string;
  /** The full message, where it says more. */
  text?: string;
}

export class Journal {
  #unsaved: Omit<RunProgress, 'state'> = { steps: [], firedLinkIds: [] };
  /** Someone is waiting for what has not been saved yet. */
  urgent = false;

  constructor(
    readonly state: RunState,
    private readonly steps: Map<number, Step>,
    readonly trail: Trail,
  ) {}

  get unsavedSteps() {
    return this.#unsaved.steps.length;
  }

  /** The first task that is due. One that stands for many items gives up its first. */
  next(now: number): Task | undefined {
    const task = this.state.agenda.find(({ dueAt = 0 }) => dueAt <= now);
    if (task?.kind !== 'node' || task.items === undefined || task.item === null) return task;
    const { items, ...one } = task;
    const first = { ...one, path: `${task.path}[${task.item}]` };
    this.replace(task, task.item + 1 < items ? [first, { ...task, item: task.item + 1 }] : [first]);
    return first;
  }

  /** What follows from a task takes its place, so one record goes all the way before the next one starts. */
  replace(task: Task, following: Task[]) {
    this.state.agenda.splice(this.state.agenda.indexOf(task), 1, ...following);
  }

  /** With a `number`, it replaces that step. */
  record({ parent, item }: Task, told: Told, now: number): Step {
    const blank = { nodeId: null, port: null, attempt: 1, target: null, record: null, result: null };
    const number = told.number ?? ++this.state.steps;
    const reason = told.reason?.slice(0, LONGEST_REASON) ?? null;
    const step = { ...blank, parent, item, ...told, number, reason, durationMs: now - told.startedAt };
    this.steps.set(number, step);
    this.#unsaved.steps.push(step);
    return step;
  }

  log(
    level: LogEntry['level'],
    { nodeId, name }: Pick<Step, 'nodeId' | 'name'>,
    { summary, text = summary }: Message,
    now: number,
  ) {
    if (this.state.logs.length >= runLimits.logEntries) return;
    const named = (words: string) => `${name}: ${words}`.slice(0, LONGEST_REASON);
    this.state.logs.push({ at: isoTime(now), level, nodeId, message: named(text), summary: named(summary) });
  }

  /** The rest of the run goes on, and ends as failed. */
  fail(task: Task, step: Step, summary: string, now: number) {
    this.replace(task, []);
    this.state.failed.push({ ...task, ...(task.kind === 'node' && { retry: undefined }), dueAt: undefined });
    if (this.state.error === null) {
      this.state.error = `${step.name}: ${step.reason}`;
      this.state.errorSummary = `${step.name}: ${summary}`.slice(0, LONGEST_REASON);
    }
    this.log('error', step, { summary, text: step.reason ?? summary }, now);
  }

  /** Nothing that is on the agenda is done. */
  abort(reason: string, now: number) {
    this.state.failed.push(...this.state.agenda.splice(0));
    this.state.error = this.state.errorSummary = reason;
    this.log('error', { nodeId: null, name: 'The run was stopped' }, { summary: reason }, now);
  }

  answer(answer: Answer) {
    if (this.state.answered) return;
    this.state.answered = this.urgent = true;
    this.#unsaved.answer = answer;
  }

  decide(verdict: Verdict) {
    this.state.hold = null;
    this.state.withheld = !verdict.accepted;
    this.#unsaved.verdict = verdict;
    this.urgent = true;
  }

  countFiring(linkId: string) {
    this.#unsaved.firedLinkIds.push(linkId);
  }

  /** Everything since the last save that succeeded. */
  progress(): RunProgress {
    return { ...this.#unsaved, state: { ...this.state, saves: this.state.saves + 1 } };
  }

  saved() {
    this.state.saves += 1;
    this.#unsaved = { steps: [], firedLinkIds: [] };
    this.urgent = false;
  }
}
