import type { Context } from '../expression.ts';
import type { Pipe } from '../pipes/pipe.ts';
import type { Placeholder } from '../placeholders.ts';
import { type Found, textOf } from '../values.ts';

/** How a value is written at one place in a template. */
export interface Slot {
  write(value: Found, context: Context): string;
  /** The pipe that does what this slot does anyway. At the end of a placeholder it would escape twice. */
  impliedPipe?: Pipe;
}

/** How one template's values are written into it. */
export interface Layout {
  /** One for each placeholder. */
  slots: Slot[];
  limitBytes?: number;
  /** Sees to what no single value can tell. */
  finish?(output: string, inserts: string[]): string;
}

/** Throws a `SourceError` for a template that could not be safe or valid where it lands. */
export type LayOut = (source: string, placeholders: Placeholder[]) => Layout;

export const escapedSlot = (escape: (text: string) => string, impliedPipe?: Pipe): Slot => ({
  write: (value, { budget }) => budget.expand(textOf(value, budget), escape),
  impliedPipe,
});
