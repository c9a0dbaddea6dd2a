import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { LogState } from '../../core/api/installation.ts';
import { SECOND_MS } from '../../core/units.ts';
import { apiCommand, withClient } from '../define.ts';
import { note, print, show } from '../output.ts';
import { startProgress } from '../progress.ts';
import { counted } from '../views/parts.ts';

export const rebuildLog = (program: Command) =>
  apiCommand(program, 'rebuild-log', 'Rebuild the log from the ledgers; needs the admin key', 'postern rebuild-log')
    .option('--no-wait', 'start the rebuild and return')
    .action(
      withClient<{ wait: boolean }>(async (client, options) => {
        let state = await client.post<LogState>('/installation/rebuild-log');
        const started = `Rebuilding the log of ${counted(state.webhooksToRebuild, 'webhook')}.`;
        if (!options.wait) return show(options, state, () => print(started));
        note(`${started} It goes on if you leave.`);
        const progress = startProgress();
        while (state.webhooksToRebuild > 0) {
          progress.update(`${counted(state.webhooksToRebuild, 'webhook')} left`);
          await sleep(SECOND_MS);
          state = await client.get('/installation/log');
        }
        progress.clear();
        show(options, state, () => print('The log is rebuilt.'));
      }),
    );
