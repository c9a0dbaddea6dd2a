export interface Settings {
  rounds: number;
  events: number;
  connections: number;
  samples: number;
  /** The target's time to answer in ms, where `maxConcurrency` sets the pace. */
  latency: number;
  /** The same, where Postern's own speed is measured. */
  rateLatency: number;
}

export type Figures = Record<string, number>;

/** Registers what to end once the round is over. */
export type Defer = (end: () => unknown) => void;

interface Side {
  name: string;
  round(settings: Settings, defer: Defer): Promise<Figures>;
}

export interface Scenario {
  about: string;
  /** Left out where the goal is a time or a count, and not a ratio. */
  baseline?: Side;
  subject: Side;
  /** For figures that hardly vary, or rounds that take long. */
  mostRounds?: number;
}

/** By nearest rank, so it is always a value that was measured. */
export const percentile = (values: number[], percent: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

const rounded = (value: number) => Number(value.toPrecision(3));

const range = (values: number[]) => ({ lowest: rounded(Math.min(...values)), highest: rounded(Math.max(...values)) });

export async function msOf(work: () => unknown) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Runs the work so many times, one after another. */
export async function medianMsOf(count: number, work: () => unknown) {
  const times = [];
  while (times.length < count) times.push(await msOf(work));
  return median(times);
}

/** Ends what the work started, the last thing first. */
export async function withEnds<T>(work: (defer: Defer) => Promise<T>) {
  const ends: (() => unknown)[] = [];
  try {
    return await work((end) => ends.unshift(end));
  } finally {
    for (const end of ends) await end();
  }
}

/** The sides take turns to go first, so that a machine that warms up or gets busy favours neither. */
export async function compare({ baseline, subject, mostRounds = Infinity }: Scenario, settings: Settings) {
  const sides = baseline ? [baseline, subject] : [subject];
  const rounds: Record<string, Figures>[] = [];
  for (let round = 1; round <= Math.min(settings.rounds, mostRounds); round++) {
    const results: Record<string, Figures> = {};
    for (const side of round % 2 ? sides : sides.toReversed()) {
      results[side.name] = await withEnds((defer) => side.round(settings, defer));
      const figures = Object.entries(results[side.name]).map(([measure, value]) => `${measure} ${rounded(value)}`);
      console.log(`  round ${round}, ${side.name}: ${figures.join('; ')}`);
    }
    rounds.push(results);
  }

  const rows = Object.keys(rounds[0][subject.name]).map((measure) => {
    const of = (side: Side) => rounds.map((results) => results[side.name][measure]);
    const row = { [subject.name]: rounded(median(of(subject))) };
    if (!baseline) return [measure, { ...row, ...range(of(subject)) }];
    if (!(measure in rounds[0][baseline.name])) return [measure, row];
    const ratios = of(subject).map((value, round) => value / of(baseline)[round]);
    const ratio = rounded(median(ratios));
    return [measure, { [baseline.name]: rounded(median(of(baseline))), ...row, ratio, ...range(ratios) }];
  });
  console.table(Object.fromEntries(rows));
}
