import { discord } from './discord.ts';
import type { Format } from './format.ts';
import { generic } from './generic.ts';
import { mattermost } from './mattermost.ts';
import { raw } from './raw.ts';
import { slack } from './slack.ts';
import { teams } from './teams.ts';

export type { Message } from './message.ts';

const registry = { raw, generic, slack, discord, mattermost, teams };

type FormatName = keyof typeof registry;
export const formats: Record<FormatName, Format> = registry;
export const formatNames = Object.keys(registry) as [FormatName, ...FormatName[]];
