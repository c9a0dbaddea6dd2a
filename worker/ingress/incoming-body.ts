import { type Bytes, joinBytes } from '../../core/bytes.ts';
import { Refusal, unavailable } from '../../core/errors.ts';
import { ingressLimits, memoryLimits, storageLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { reserve, tryReserve } from '../events/memory.ts';
import { TIMED_OUT, within } from '../sleep.ts';

const READ_MS = ingressLimits.bodyReadSeconds * SECOND_MS;
const DISCARD_MS = 2 * SECOND_MS;

/** Addresses that are still being looked up share one owner's room, so that guessing cannot fill a pool. */
const UNKNOWN_OWNER = 'read-ahead';

function brokeOff(): never {
  throw new Refusal('bad_request', 'The body broke off before its end.');
}

/** A request's body, read no further than asked and within the memory budget. It can be asked again with a higher limit. */
export class IncomingBody {
  readonly #declared: number | undefined;
  #chunks: Uint8Array[] = [];
  #length = 0;
  #whole: Bytes | undefined;
  #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #reserved = -1;
  #release = () => {};

  constructor(
    private request: Request | Response,
    private readonly owner: string,
  ) {
    const header = request.headers.get('content-length');
    this.#declared = header === null ? undefined : Number(header);
  }

  /** Buffers the body while its webhook is looked up. Once the sender has hung up, what is unread is gone. */
  readAhead() {
    const { body } = this.request;
    const bytes = this.#declared ?? storageLimits.inlineBodyBytes;
    const release = body && bytes <= memoryLimits.readAheadBytes && tryReserve(UNKNOWN_OWNER, bytes, READ_MS);
    if (!release) return;
    this.#release = release;
    // One more than the body, so that its end is read too.
    const buffer = new ByteLengthQueuingStrategy({ highWaterMark: bytes + 1 });
    this.request = new Response(body.pipeThrough(new TransformStream({}, undefined, buffer)));
  }

  /** Nothing if it is longer than the limit. */
  async upTo(limit: number): Promise<Bytes | undefined> {
    if (!this.#whole && Math.max(this.#declared ?? 0, this.#length) <= limit) await this.#read(limit);
    return this.#whole && this.#whole.length <= limit ? this.#whole : undefined;
  }

  async #read(limit: number) {
    if (this.request.body && (this.#declared ?? Infinity) > memoryLimits.tinyBodyBytes)
      return this.#readChunks(this.request.body, limit);
    const whole = new Uint8Array(await this.request.arrayBuffer().catch(brokeOff));
    this.#whole = whole;
    await this.#makeRoom(whole.length);
  }

  /** Room is taken only once more than a tiny body has come, and is kept only by a body that keeps coming. */
  async #readChunks(stream: ReadableStream<Uint8Array>, limit: number) {
    const reader = (this.#reader ??= stream.getReader());
    const { bodyBytesPerSecond, bodyGraceSeconds } = ingressLimits;
    const inline = storageLimits.inlineBodyBytes;
    const endsAt = Date.now() + READ_MS;
    let paceFrom = Infinity;
    while (this.#length <= limit) {
      if (this.#length > Math.max(this.#reserved, memoryLimits.tinyBodyBytes)) {
        await this.#makeRoom(this.#declared ?? (this.#length > inline ? limit : inline));
        paceFrom = Date.now();
      }
      const dueAt = Math.min(endsAt, paceFrom + (bodyGraceSeconds + this.#length / bodyBytesPerSecond) * SECOND_MS);
      const chunk = await within(dueAt - Date.now(), reader.read().catch(brokeOff));
      if (chunk === TIMED_OUT) throw unavailable('The body arrived too slowly.');
      if (chunk.done) {
        this.#whole = joinBytes(this.#chunks.splice(0));
        return this.#makeRoom(this.#length);
      }
      this.#chunks.push(chunk.value);
      this.#length += chunk.value.length;
    }
  }

  async #makeRoom(bytes: number) {
    if (bytes <= this.#reserved) return;
    this.#release();
    this.#release = await reserve('incoming', this.owner, bytes, 2 * READ_MS);
    this.#reserved = bytes;
  }

  /** Hands the memory back, and lets a bounded remainder pass unkept: a sender cut off in mid-body sees no reply. */
  async finish() {
    this.#chunks = [];
    this.#release();
    const unread = this.#whole ? null : this.request.body;
    this.#whole = undefined;
    if (!unread || (unread.locked && !this.#reader)) return;
    const reader: ReadableStreamDefaultReader<Uint8Array> = this.#reader ?? unread.getReader();
    const discard = async () => {
      for (let left = ingressLimits.maxBodyBytes + storageLimits.inlineBodyBytes; left > 0;) {
        const { done, value } = await reader.read();
        if (done) return;
        left -= value.length;
      }
    };
    await within(
      DISCARD_MS,
      discard().catch(() => {}),
    );
  }
}
