// Collects a slow upload in R2, so that it holds no memory which other webhooks need.
import type { Bytes } from '../../core/bytes.ts';
import { newObjectKey } from '../../core/ids.ts';
import { KiB } from '../../core/units.ts';
import { BodyMissing } from '../events/bodies.ts';

const PADDING_BYTES = 256 * KiB;

export class Spool {
  readonly #key: string;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  readonly #stored: Promise<unknown>;
  #length = 0;

  /** R2 must know an object's size beforehand, so a body that is shorter than `capacity` is padded. */
  constructor(
    private readonly bucket: R2Bucket,
    ledger: string,
    private readonly capacity: number,
  ) {
    const { readable, writable } = new FixedLengthStream(capacity);
    // Under the ledger's prefix, so that the sweep finds what a crash leaves.
    this.#key = newObjectKey(ledger, Date.now());
    this.#writer = writable.getWriter();
    this.#stored = bucket.put(this.#key, readable);
    this.#stored.catch(() => {});
  }

  /** Drops what does not fit: such a body is too large for every webhook. */
  async write(chunk: Uint8Array) {
    this.#length += chunk.length;
    // Once the upload has failed, nothing reads the stream.
    if (this.#length <= this.capacity) await Promise.race([this.#writer.write(chunk), this.#stored]);
  }

  /** Gives the function that reads the body back. */
  async close(): Promise<() => Promise<Bytes>> {
    const length = this.#length;
    const padding = new Uint8Array(Math.min(PADDING_BYTES, this.capacity - length));
    while (this.#length < this.capacity) await this.write(padding.subarray(0, this.capacity - this.#length));
    await Promise.all([this.#writer.close(), this.#stored]);
    return async () => {
      const object = await this.bucket.get(this.#key, { range: { length } });
      if (!object) throw new BodyMissing();
      return new Uint8Array(await object.arrayBuffer());
    };
  }

  /** Never throws: the ledger sweeps an object that stays. */
  async discard() {
    this.#writer.abort().catch(() => {});
    await this.#stored.then(() => this.bucket.delete(this.#key)).catch(() => {});
  }
}
