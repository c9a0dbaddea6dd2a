import type { Command } from 'commander';
import type { Client } from './client.ts';
import { type ConnectionOptions, withConnection } from './connection.ts';
import { connect } from './resolve.ts';

export const examplesHelp = (examples: string[]) => `\nExamples:\n${examples.map((line) => `  ${line}`).join('\n')}`;

/** Adds a command whose help ends with examples. `usage` is as in `show <webhook>`. */
export const localCommand = (parent: Command, usage: string, description: string, ...examples: string[]) =>
  parent.command(usage).description(description).addHelpText('after', examplesHelp(examples));

/** The same for a command that talks to the API. */
export const apiCommand = (...definition: Parameters<typeof localCommand>) =>
  withConnection(localCommand(...definition));

/** An action that gets a client, the options, and then the arguments. */
export const withClient = <Options extends object = object, Arguments extends unknown[] = [string]>(
  run: (client: Client, options: Options & ConnectionOptions, ...given: Arguments) => Promise<unknown>,
) =>
  async function (this: Command) {
    const options = this.opts<Options & ConnectionOptions>();
    await run(await connect(options), options, ...(this.processedArgs as Arguments));
  };

/** An id from the command line, as one segment of a path. */
export const segment = (id: string) => encodeURIComponent(id.trim()).replace(/^\.*$/, '-');
