/** Remembers results by key, and forgets the oldest once the keys weigh more than `capacity`. */
export function boundedCache<T>(capacity: number, weigh: (key: string) => number = () => 1) {
  const entries = new Map<string, T>();
  let weight = 0;

  return (key: string, make: () => T): T => {
    const known = entries.get(key);
    if (known !== undefined) return known;

    const made = make();
    entries.set(key, made);
    weight += weigh(key);
    for (const oldest of entries.keys()) {
      if (weight <= capacity) break;
      entries.delete(oldest);
      weight -= weigh(oldest);
    }
    return made;
  };
}
