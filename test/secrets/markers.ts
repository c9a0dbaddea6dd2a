import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

/** Base64 spells a text in three ways, by its distance from the start. The ends depend on its neighbours. */
const inBase64 = (text: string, encoding: BufferEncoding) =>
  ['', '.', '..'].map((before) =>
    Buffer.from(before + text)
      .toString(encoding)
      .slice(4, -4),
  );

function spellings(text: string) {
  const hex = Buffer.from(text).toString('hex');
  const encoded = [hex, hex.toUpperCase(), hex.replace(/../g, '%$&'), hex.toUpperCase().replace(/../g, '%$&')];
  const all = [text, encodeURIComponent(text), ...encoded, ...inBase64(text, 'base64'), ...inBase64(text, 'base64url')];
  return [...[...new Set(all)].map((each) => Buffer.from(each)), Buffer.from(text, 'utf16le')];
}

/** What must stay in, and everything that has come out. */
export class Markers {
  readonly #planted = new Map<string, Buffer[]>();
  readonly seen: { where: string; bytes: Buffer }[] = [];

  /** Letters and digits, which every escaping leaves alone. */
  plant(kind: string) {
    const marker = `mk${randomBytes(16).toString('hex')}`;
    this.watch(kind, marker);
    return marker;
  }

  /** With characters that a URL, JSON and HTML each spell in their own way. */
  plantAwkward = (kind: string) => `a/b+c~d"e&f=${this.plant(kind)}`;

  /** For a secret that Postern makes. Its prefix is left out, since lists show a key's first characters. */
  watch(kind: string, secret: string) {
    this.#planted.set(kind, [...(this.#planted.get(kind) ?? []), ...spellings(secret.slice(-24))]);
  }

  see(where: string, output: string | Buffer) {
    this.seen.push({ where, bytes: Buffer.from(output) });
  }

  seeFolder(folder: string, when: string) {
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (entry.isFile()) this.see(`${when}: ${relative(folder, path)}`, readFileSync(path));
    }
  }

  placesOf(kind: string) {
    const forms = this.#planted.get(kind)!;
    const holding = this.seen.filter(({ bytes }) => forms.some((form) => bytes.includes(form)));
    return [...new Set(holding.map(({ where }) => where))];
  }

  /** By kind of secret, where it was found. */
  found() {
    const places = [...this.#planted.keys()].map((kind) => [kind, this.placesOf(kind)] as const);
    return Object.fromEntries(places.filter(([, where]) => where.length > 0));
  }
}
