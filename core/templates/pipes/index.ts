import { datePipes } from './dates.ts';
import { defaultPipes } from './defaults.ts';
import { encodingPipes } from './encodings.ts';
import { listPipes } from './lists.ts';
import { moneyPipes } from './money.ts';
import { numberPipes } from './numbers.ts';
import type { Pipe } from './pipe.ts';
import { textPipes } from './text.ts';

export const pipeFamilies: Record<string, Record<string, Pipe>> = {
  Defaults: defaultPipes,
  Text: textPipes,
  Numbers: numberPipes,
  Money: moneyPipes,
  Dates: datePipes,
  Encodings: encodingPipes,
  Lists: listPipes,
};

export const pipes = new Map(Object.values(pipeFamilies).flatMap((family) => Object.entries(family)));
