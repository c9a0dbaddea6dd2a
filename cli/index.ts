#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { description, version } from '../package.json';
import { serve } from './commands/serve.ts';
import { CliError, exitCodes } from './errors.ts';
import { note, styled } from './output.ts';

const commands = [serve];

const program = new Command('postern').description(description).version(version).exitOverride();
for (const register of commands) register(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode && exitCodes.invalid);
  if (!(error instanceof CliError)) throw error;
  const [first, ...rest] = error.message.split('\n');
  note(styled('red', 'error: '), first);
  for (const line of rest) note(line);
  process.exit(exitCodes[error.failure]);
}
