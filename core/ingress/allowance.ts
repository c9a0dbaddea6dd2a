import { SECOND_MS } from '../units.ts';

/** A token bucket. */
export class Allowance {
  #left: number;
  #countedAt = 0;

  constructor(
    private readonly burst: number,
    private readonly perSecond: number,
  ) {
    this.#left = burst;
  }

  take(cost: number, now: number): boolean {
    this.#left = Math.min(this.burst, this.#left + (Math.max(0, now - this.#countedAt) * this.perSecond) / SECOND_MS);
    this.#countedAt = now;
    if (this.#left < cost) return false;
    this.#left -= cost;
    return true;
  }
}
