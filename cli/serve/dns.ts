import { lookup } from 'node:dns/promises';
import { codeOf } from '../errors.ts';

/** Asks the system's resolver, as workerd does when it connects. */
export async function lookUpName(name: string): Promise<string[]> {
  try {
    return (await lookup(name, { all: true })).map(({ address }) => address);
  } catch (error) {
    if (codeOf(error) === 'ENOTFOUND') return [];
    throw error;
  }
}
