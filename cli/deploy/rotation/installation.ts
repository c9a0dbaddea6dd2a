import type { MasterKeys } from '../../../core/api/installation.ts';

export interface KeyPair {
  next: string;
  old: string;
}

/** A Postern whose keys can be changed: on Cloudflare, or under `postern serve`. */
export interface Installation {
  url: string;
  keysFile: string;
  /** Returns once nothing seals with the old key any more, and everything opens with both. */
  switchMasterKey(pair: KeyPair, adminKey: string, running: MasterKeys): Promise<void>;
  dropPreviousKey(): Promise<void>;
  /** Returns once the key is accepted. */
  useAdminKey(key: string): Promise<void>;
}
