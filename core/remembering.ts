import { LRUCache } from 'lru-cache';

/** For work on a short text that is asked for with every event and always comes to the same. */
export function remembering<T>(work: (text: string) => T): (text: string) => T {
  const results = new LRUCache<string, { result: T }>({
    maxSize: 100_000,
    sizeCalculation: (_, text) => text.length + 100,
  });
  return (text) => {
    const known = results.get(text);
    if (known) return known.result;
    const result = work(text);
    results.set(text, { result });
    return result;
  };
}
