import { fillReferences } from '../../core/settings-file/variables.ts';

/** A shorter value is no secret, and would be found inside every other word. */
const SHORTEST_HIDDEN = 6;

/** The variables that a file refers to. Their values stay out of everything that is printed. */
export class Environment {
  readonly #used = new Map<string, string>();
  /** Where one of these stands, the stored secret stays. */
  readonly unsetButStored = new Set<string>();

  constructor(private readonly variables: NodeJS.ProcessEnv) {}

  /** An empty variable counts as unset, since that is what CI makes of a secret that it lacks. */
  fill(written: string, standIn?: string): { text: string; unset: string[] } {
    const unset: string[] = [];
    const text = fillReferences(written, (name) => {
      const value = Object.hasOwn(this.variables, name) ? this.variables[name]?.trim() : undefined;
      if (value) this.#used.set(name, value);
      else unset.push(name);
      return value || standIn || `\${${name}}`;
    });
    return { text, unset };
  }

  hide = (text: string): string =>
    [...this.#used]
      .filter(([, value]) => value.length >= SHORTEST_HIDDEN)
      .toSorted(([, a], [, b]) => b.length - a.length)
      .reduce((hidden, [name, value]) => hidden.replaceAll(value, () => `\${${name}}`), text);
}
