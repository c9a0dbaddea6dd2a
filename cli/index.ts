#!/usr/bin/env node
import { Command } from 'commander';
import { description, version } from '../package.json';
import { serve } from './commands/serve.ts';
import { CliError } from './errors.ts';

const commands = [serve];

const program = new Command('postern').description(description).version(version);
for (const register of commands) register(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CliError)) throw error;
  program.error(`error: ${error.message}`);
}
