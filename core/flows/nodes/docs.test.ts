import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { credentialTypes } from '../../api/credential.ts';
import { credentialLimits, graphLimits, nodeLimits } from '../../limits.ts';
import { readPage } from '../../templates/page.fixture.ts';
import { DAY_SECONDS, KiB, MiB } from '../../units.ts';
import { refusalOf } from '../flow.fixture.ts';
import { settingsForm } from './form.ts';
import { nodeTypes } from './index.ts';

const markdown = readFileSync(new URL('../../../docs/nodes.md', import.meta.url), 'utf8');
const page = readPage(markdown);

test.each(Object.values(nodeTypes))('the page lists the settings of $label', (type) => {
  const section = markdown.split('\n## ').find((text) => text.startsWith(`${type.label}\n`));
  const shown = (value) => (value === undefined ? '' : JSON.stringify(value));
  expect(readPage(section).rows('Setting')).toEqual(
    Object.entries(settingsForm(type).properties).map(([name, own]) => [name, shown(own.default), own.description]),
  );
});

test('the example is a valid flow, and every type of credential is there', () => {
  expect(page.examples('flow').map(({ text }) => refusalOf(JSON.parse(text)))).toEqual([undefined]);
  expect(page.rows('Credential').map(([type]) => type)).toEqual(Object.keys(credentialTypes));
});

test('the page states the limits', () => {
  const units = { KiB, MiB, days: DAY_SECONDS };
  const stated = page
    .rows('Limit')
    .map(([, text]) => parseInt(text.replaceAll(',', '')) * (units[text.split(' ')[1]] ?? 1));
  expect(stated).toEqual([graphLimits, nodeLimits, credentialLimits].flatMap(Object.values));
});
