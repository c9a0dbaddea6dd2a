import { LRUCache } from 'lru-cache';
import { type Bytes, joinBytes } from '../../core/bytes.ts';
import { Refusal, unavailable } from '../../core/errors.ts';
import { ingressLimits, memoryLimits, storageLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { reserve, tryReserve, othersWait } from '../events/memory.ts';
import { TIMED_OUT, within } from '../sleep.ts';
import type { Spool } from './spool.ts';

const READ_MS = ingressLimits.bodyReadSeconds * SECOND_MS;
const HOLD_MS = memoryLimits.arrivalSeconds * SECOND_MS;
const RECHECK_MS = 250;
const DISCARD_MS = 2 * SECOND_MS;

/** Addresses that are still being looked up share one owner's room, so that guessing cannot fill a pool. */
const UNKNOWN_OWNER = 'read-ahead';

/** Until then an owner's large bodies are spooled from their start, or a row of slow ones could keep the pool full. */
const slowUntil = new LRUCache<string, number>({ max: 1000 });

type OpenSpool = (capacity: number) => Spool;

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
  #spool: Spool | undefined;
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

  /** Nothing if it is longer than the limit. With `openSpool`, a slow, large body gives its room to others who wait. */
  async upTo(limit: number, openSpool?: OpenSpool): Promise<Bytes | undefined> {
    if (!this.#whole && Math.max(this.#declared ?? 0, this.#length) <= limit) await this.#read(limit, openSpool);
    return this.#whole && this.#whole.length <= limit ? this.#whole : undefined;
  }

  async #read(limit: number, openSpool?: OpenSpool) {
    if (this.request.body && (this.#declared ?? Infinity) > memoryLimits.tinyBodyBytes)
      return this.#readChunks(this.request.body, limit, openSpool);
    const whole = new Uint8Array(await this.request.arrayBuffer().catch(brokeOff));
    this.#whole = whole;
    await this.#makeRoom(whole.length);
  }

  /** Room is taken only once more than a tiny body has come, and is kept only by a body that keeps coming. */
  async #readChunks(stream: ReadableStream<Uint8Array>, limit: number, openSpool?: OpenSpool) {
    // The room for reading ahead is not for a body that stalls afterwards.
    if (this.#reserved < 0) this.#release();
    // A BYOB reader would take fewer reads, but it can leave workerd spinning in its garbage collector.
    const reader = (this.#reader ??= stream.getReader());
    const { bodyBytesPerSecond, bodyGraceSeconds } = ingressLimits;
    const inline = storageLimits.inlineBodyBytes;
    const endsAt = Date.now() + READ_MS;
    const isSlowSender = () => openSpool !== undefined && Date.now() < (slowUntil.get(this.owner) ?? 0);
    let paceFrom = Infinity;
    let checkAt = Infinity;
    let next: Promise<Uint8Array | undefined> | undefined;
    while (this.#length <= limit) {
      if (!this.#spool && this.#length > Math.max(this.#reserved, memoryLimits.tinyBodyBytes)) {
        const bytes = this.#declared ?? (this.#length > inline ? limit : inline);
        if (bytes <= inline || !isSlowSender()) await this.#makeRoom(bytes);
        // Asked again, since an upload that held the room may just have turned out to be slow.
        if (openSpool && bytes > inline && isSlowSender()) await this.#startSpooling(openSpool);
        paceFrom = Date.now();
        checkAt = paceFrom + HOLD_MS;
      }
      const dueAt = Math.min(endsAt, paceFrom + (bodyGraceSeconds + this.#length / bodyBytesPerSecond) * SECOND_MS);
      const spoolAt = openSpool && this.#reserved > inline ? Math.min(checkAt, endsAt) : Infinity;
      next ??= reader.read().then(({ value }) => value, brokeOff);
      const chunk = Date.now() < spoolAt ? await within(Math.min(dueAt, spoolAt) - Date.now(), next) : TIMED_OUT;
      if (chunk === TIMED_OUT) {
        if (!openSpool || spoolAt >= dueAt) throw unavailable('The body arrived too slowly.');
        // It may fail while nothing awaits it.
        next.catch(() => {});
        checkAt = Date.now() + RECHECK_MS;
        if (!othersWait(this.owner, Date.now())) continue;
        slowUntil.set(this.owner, endsAt);
        await this.#startSpooling(openSpool);
        continue;
      }
      next = undefined;
      if (!chunk) return this.#complete();
      this.#length += chunk.length;
      if (this.#spool) await this.#spool.write(chunk);
      else this.#chunks.push(chunk);
    }
  }

  /** Trades the room for a large body for that of a small one. */
  async #startSpooling(openSpool: OpenSpool) {
    const spool = (this.#spool = openSpool(this.#declared ?? ingressLimits.maxBodyBytes));
    await spool.write(joinBytes(this.#chunks.splice(0)));
    this.#reserved = -1;
    await this.#makeRoom(storageLimits.inlineBodyBytes);
  }

  async #complete() {
    const readBack = await this.#spool?.close();
    await this.#makeRoom(this.#length);
    this.#whole = readBack ? await readBack() : joinBytes(this.#chunks.splice(0));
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
    await this.#spool?.discard();
    this.#spool = undefined;
    const unread = this.#whole ? null : this.request.body;
    this.#whole = undefined;
    if (!unread || (unread.locked && !this.#reader)) return;
    const reader: ReadableStreamDefaultReader<Uint8Array> = this.#reader ?? unread.getReader();
    const discard = async () => {
      for (let left = ingressLimits.maxBodyBytes + storageLimits.inlineBodyBytes; left > 0;) {
        const { value: chunk } = await reader.read();
        if (!chunk) return;
        left -= chunk.length;
      }
    };
    await within(
      DISCARD_MS,
      discard().catch(() => {}),
    );
  }
}
