/** Reads a body in pieces as large as have arrived. workerd's default reader gives 4 KiB at a time, at a cost for each. */
export class ChunkReader {
  readonly #reader: ReadableStreamBYOBReader | ReadableStreamDefaultReader<Uint8Array>;
  #buffer = new Uint8Array(0);

  constructor(stream: ReadableStream<Uint8Array>) {
    try {
      this.#reader = stream.getReader({ mode: 'byob' });
    } catch {
      // A body that was read ahead is no byte stream.
      this.#reader = stream.getReader();
    }
  }

  /** Nothing at the end. A buffer of `bufferBytes` is held while it waits. */
  async read(bufferBytes: number): Promise<Uint8Array | undefined> {
    if (!(this.#reader instanceof ReadableStreamBYOBReader)) return (await this.#reader.read()).value;
    const buffer = this.#buffer.length === bufferBytes ? this.#buffer : new Uint8Array(bufferBytes);
    const { done, value } = await this.#reader.read(buffer);
    if (done) return undefined;
    this.#buffer = new Uint8Array(value.buffer);
    return value.slice();
  }
}
