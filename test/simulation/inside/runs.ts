// A runner of flows. Its steps do nothing; the first gives the verdict, and any may fail or be followed by a delay.
import type { RunProgress, RunState } from '../../../core/runs/state.ts';
import type { RunLease, Settlement } from '../../../durable-objects/protocol.ts';
import { must } from './promises.ts';
import { type KnownRun, nameOf, type World } from './world.ts';

interface Runner {
  report(settlement: Settlement, enter: () => void): void;
  workMs(): number;
}

const LEASE_MS = 17_000;

function takeStep(world: World, run: KnownRun, before: RunState): RunProgress {
  const { chance, now } = world;
  const task = { kind: 'node', nodeId: 'node', parent: before.steps, item: null, path: '' } as const;
  const state = { ...before, saves: before.saves + 1 };
  if (world.fault(8)) {
    const failed = { ...state, agenda: [], failed: [task], error: 'a step failed', flowEnded: true };
    return { state: failed, steps: [], firedLinkIds: [] };
  }
  const number = before.steps + 1;
  const blanks = { reason: null, port: null, target: null, record: null, result: null };
  const step = { ...blanks, number, parent: before.steps, item: null, nodeId: 'node', name: 'Node', type: 'filter' };
  const flowEnded = number === run.length;
  const agenda = flowEnded ? [] : [{ ...task, parent: number, dueAt: chance.pick([undefined, undefined, now + 9000]) }];
  return {
    state: { ...state, steps: number, agenda, flowEnded, hold: null },
    steps: [{ ...step, status: 'succeeded', attempt: 1, startedAt: now, durationMs: 1 }],
    firedLinkIds: [],
    ...(before.hold && { verdict: world.fault(25) ? { accepted: false, reason: 'invalid' } : { accepted: true } }),
  };
}

function enter(run: KnownRun, { state, verdict }: RunProgress) {
  run.saved = Math.max(run.saved, state.steps);
  if (state.error) run.failed = true;
  if (verdict) run.verdict ??= verdict.accepted;
}

export function startRun(world: World, lease: RunLease, runner: Runner | undefined) {
  const { ticket, expiresAt } = lease;
  const run = world.runs.get(nameOf(ticket));
  must(run && !run.event.erased, 'removal', 'A run that should not exist goes on.', ticket);
  world.tell(`run ${nameOf(ticket)} at step ${lease.state.steps} until ${expiresAt}`);
  must(!world.isLive(run.lease), 'leases', 'A run is leased twice.', ticket);
  must(!run.stopped, 'runs', 'A stopped run goes on.', ticket);
  const kept = lease.state.steps === run.saved && lease.steps.length === run.saved;
  must(kept, 'runs', `A run had saved ${run.saved} steps.`, lease.state);
  must(lease.flowKey === run.flowKey && world.ledger.flow(run.flowKey), 'runs', 'A run has lost its flow.', ticket);
  world.mustBe(lease.event.body, run.event.bytes, `run ${nameOf(ticket)}`);
  must(!run.failed, 'runs', 'A failed run goes on unasked.', ticket);
  run.lease = { token: ticket.token, expiresAt };
  if (!runner) return;
  const isOurs = () => run.lease?.token === ticket.token;

  const checkpoint = (progress: RunProgress) => {
    const answer = world.platform.call((ledger) => ledger.checkpoint(ticket, progress, LEASE_MS));
    const renewed = answer?.value;
    world.tell(`checkpoint ${nameOf(ticket)} ${progress.state.steps} ${JSON.stringify(answer)}`);
    if (renewed) must(isOurs(), 'leases', 'A former runner saved a run.', ticket);
    else if (answer) must(!isOurs() || run.stopped || run.event.erased, 'runs', 'A save was refused.', ticket);
    if (answer && isOurs()) enter(run, progress);
    if (renewed) run.lease = { token: ticket.token, expiresAt: renewed.expiresAt };
    return renewed;
  };

  const work = (state: RunState) => {
    const setback = world.fault(4) ? 'trouble' : null;
    const progress = setback ? null : takeStep(world, run, state);
    const [next] = progress?.state.agenda ?? [];
    if (progress && next && !next.dueAt) {
      if (world.fault(15)) world.askAgain(() => checkpoint(progress));
      if (checkpoint(progress)) world.after(runner.workMs(), () => work(progress.state));
      return;
    }
    runner.report({ kind: 'run', ticket, progress, setback }, () => {
      world.tell(`settle run ${nameOf(ticket)} ${progress?.state.steps} ${isOurs()}`);
      if (!isOurs()) return;
      if (progress) enter(run, progress);
      run.lease = undefined;
    });
  };
  world.after(runner.workMs(), () => work(lease.state));
}
