import { templateLimits } from '../limits.ts';
import { KiB, MiB } from '../units.ts';
import { TemplateError } from './errors.ts';

const PIECE = new RegExp(`.{1,${4 * KiB}}`, 'gsu');
const SETUP_STEPS = 2000;

/** What one rendering may still do. It counts, because the clock stands still while a Worker computes. */
export class Budget {
  #steps = 0;
  #chars = 0;
  #prepared: Set<string> | undefined;

  spendSteps(count: number): void {
    this.#steps += count;
    if (this.#steps > templateLimits.steps) {
      throw new TemplateError(`it takes more than the limit of ${templateLimits.steps.toLocaleString('en')} steps`);
    }
  }

  /** Call this before building the text, so that too much is never allocated. */
  spendChars(count: number): void {
    this.#chars += count;
    if (this.#chars > templateLimits.workChars) {
      throw new TemplateError(`it handles more than the limit of ${templateLimits.workChars / MiB} MiB of text`);
    }
  }

  /** Pays once for a pattern or a formatter, cached or not, so that no outcome depends on a cache. */
  spendOnSetup(key: string): void {
    this.#prepared ??= new Set();
    if (!this.#prepared.has(key)) this.spendSteps(SETUP_STEPS);
    this.#prepared.add(key);
  }

  /** Converts text character by character, paying for its growth as it goes. */
  expand(text: string, convert: (piece: string) => string): string {
    return text.replace(PIECE, (piece) => {
      const converted = convert(piece);
      this.spendChars(Math.max(0, converted.length - piece.length));
      return converted;
    });
  }
}
