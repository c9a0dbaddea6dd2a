export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

export const TIMED_OUT = Symbol('timed out');

export const within = <T>(ms: number, work: Promise<T>) =>
  new Promise<T | typeof TIMED_OUT>((resolve, reject) => {
    const timer = setTimeout(resolve, ms, TIMED_OUT);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
