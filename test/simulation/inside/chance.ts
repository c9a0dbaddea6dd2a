/** Seeded chance (SplitMix32): the same seed gives the same life. */
export class Chance {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x85ebca6b);
  }

  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }

  below = (bound: number) => Math.floor(this.next() * bound);
  percent = (share: number) => this.next() * 100 < share;
  pick = <T>(items: readonly T[]) => items[this.below(items.length)];
  take = <T>(items: T[]): T | undefined => items.splice(this.below(items.length), 1)[0];
  /** Mostly one of the last few. */
  recent = <T>(items: readonly T[]): T | undefined => this.pick(this.percent(70) ? items.slice(-8) : items);
  bytes = (length: number) => Uint8Array.from({ length }, () => this.below(256));

  weighted<T extends { weight: number }>(items: readonly T[]): T {
    let left = this.next() * items.reduce((total, { weight }) => total + weight, 0);
    return items.find(({ weight }) => (left -= weight) < 0) ?? items[0];
  }
}
