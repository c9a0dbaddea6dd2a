// An upload replaces a Worker's bindings, but an operator may have added some by hand, or from another machine.
import { warn } from '../output.ts';
import { type Config, RETIRED_QUEUES } from './config.ts';
import type { Deployment } from './deployment.ts';

/** Cloudflare keeps these itself, under `keep_vars`. */
const VARIABLE_TYPES = ['secret_text', 'secret_key', 'plain_text', 'json'];

/** Adds those that Postern can use to the settings, and warns of the others. */
export function keepOwnBindings({ bindings = [] }: Deployment, config: Config) {
  const settings = JSON.stringify(config);
  const lost: string[] = [];
  for (const { type, ...binding } of bindings) {
    const { name, id } = binding;
    if (
      VARIABLE_TYPES.includes(type) ||
      (type === 'queue' && name in RETIRED_QUEUES) ||
      [`"binding":"${name}"`, `"name":"${name}"`].some((text) => settings.includes(text))
    )
      continue;
    if (type === 'd1') (config.d1_databases ??= []).push({ binding: name, database_id: id });
    else if (type === 'send_email') (config.send_email ??= []).push(binding);
    else lost.push(name);
  }
  if (lost.length === 0) return;
  warn(`The Worker loses the bindings that these settings lack: ${lost.join(', ')}.`);
}
