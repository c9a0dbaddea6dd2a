export interface Settings {
  rounds: number;
  events: number;
  connections: number;
  samples: number;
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
  baseline: Side;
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
  const rounds: Record<string, Figures>[] = [];
  for (let round = 1; round <= Math.min(settings.rounds, mostRounds); round++) {
    const results: Record<string, Figures> = {};
    for (const side of round % 2 ? [baseline, subject] : [subject, baseline]) {
      results[side.name] = await withEnds((defer) => side.round(settings, defer));
      const figures = Object.entries(results[side.name]).map(([measure, value]) => `${measure} ${rounded(value)}`);
      console.log(`  round ${round}, ${side.name}: ${figures.join('; ')}`);
    }
    rounds.push(results);
  }

  const rows = Object.keys(rounds[0][baseline.name]).map((measure) => {
    const of = (side: Side) => rounds.map((results) => results[side.name][measure]);
    const ratios = of(subject).map((value, round) => value / of(baseline)[round]);
    const row = {
      [baseline.name]: rounded(median(of(baseline))),
      [subject.name]: rounded(median(of(subject))),
      ratio: rounded(median(ratios)),
      lowest: rounded(Math.min(...ratios)),
      highest: rounded(Math.max(...ratios)),
    };
    return [measure, row];
  });
  console.table(Object.fromEntries(rows));
}
