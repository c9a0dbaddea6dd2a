// Every `sh` block and code span is checked against the CLI and the OpenAPI document. Beyond that:
// - The blocks marked `sh run` are run, in the page's order, against `postern serve`. Variables carry over.
// - A block marked `output` after one of them is what it must print.
// - One marked `sh run shared` goes before every example of every page.
// - hooks.example.com and port 8787 stand for that server, and the rest of example.com and port 3000 for a real
//   receiver. That answers 200, or 500 on the path /broken.
import { spawn } from 'node:child_process';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../cli/package-path.ts';
import { closedPortUrl, startReceiver, startServe, until } from '../support/index.ts';
import { type Page, pages, parsePage, shellBlocks } from './pages.ts';
import { commandsOf } from './shell-words.ts';
import { hasTools, localise, openShell, outputPattern } from './shell.ts';
import { commandProblems, loadProgram, routeProblems } from './usage.ts';

let server, program, document;

beforeAll(async () => {
  [server, program] = await Promise.all([startServe(), loadProgram()]);
  document = await server.get('/openapi.json');
});
afterAll(() => server?.stop());

const list = async (path: string) => (await server.get(path)).data;

// So that every page can call its webhook "orders".
afterEach(async () => {
  for (const { id } of await list('/webhooks')) await server.delete(`/webhooks/${id}?force=true`);
});

describe('names', () => {
  function problemsOf(page: Page) {
    const check = (text: string, complete: boolean) =>
      commandsOf(text).flatMap((words) => commandProblems(program, document, words, complete));
    const inSpan = (span: string) => {
      const [, method, target] = /^(GET|POST|PUT|PATCH|DELETE) (\/(?!api\/(?!v1\/))\S+)$/.exec(span) ?? [];
      return method ? routeProblems(document, method, target) : check(span, false);
    };
    return [...shellBlocks(page).flatMap(({ text }) => check(text, true)), ...page.codeSpans.flatMap(inSpan)];
  }

  test.each(pages)('the commands, options and routes in $name exist', (page) => {
    expect(problemsOf(page)).toEqual([]);
  });

  test.each([
    ['postern nothing', 'postern has no command nothing'],
    ['A=1 npx postern serve --port 1 \\\n  --prot 2 # --data', 'serve has no option --prot'],
    ['npm start -- --prot 2', 'serve has no option --prot'],
    ['ID=$(postern listen --json | jq .id)', expect.stringContaining('listen takes')],
    ['npm run nothing', 'there is no script nothing'],
    ['curl -X PUT "$POSTERN_URL/api/v1/webhooks/$ID"', 'there is no PUT /webhooks/$ID'],
    [`curl "$POSTERN_URL/api/v1/webhooks" -d '{"nam": "a"}'`, 'POST /webhooks has no nam'],
    ['api GET "/events?stat=failed" >/dev/null', 'GET /events has no stat'],
  ])('the mistake in %j is noticed', (script, problem) => {
    expect(problemsOf(parsePage('sample.md', `\`\`\`sh\n${script}\n\`\`\``))).toEqual([problem]);
  });
});

describe.skipIf(!hasTools)('shell examples', () => {
  /** A reader is slower than a delivery. */
  const settled = () =>
    until(async () => {
      if ((await list('/bulk-jobs')).some(({ status }) => status === 'running')) return false;
      const destinations = (await list('/webhooks')).flatMap((webhook) => webhook.destinations);
      return destinations.every((each) => each.backlog === 0 || each.paused || each.failuresInARow > 0);
    });

  const runs = ({ marks }) => marks.includes('run');

  test.each(pages.filter((page) => page.blocks.some(runs)))('of $name work', async ({ name, blocks }) => {
    const receiver = await startReceiver(({ url }) => (url === '/broken' ? 500 : 200));
    const run = openShell(server, receiver.url);
    for (const [index, block] of blocks.entries()) {
      if (!runs(block)) continue;
      const output = blocks[index + 1]?.marks.includes('output') ? blocks[index + 1].text : undefined;
      const printed = await run(block.text, output !== undefined);
      expect(printed.replace(/\s/g, ''), `${name}:${block.line}`).toMatch(outputPattern(output ?? '…'));
      await settled();
    }
  });

  test('one can use the CLI, and the variables of the one before', async () => {
    const run = openShell(server, await closedPortUrl());
    await run('NAME=orders; postern webhooks create $NAME', false);
    expect(await run('npx postern webhooks show $NAME --json | jq -r .name', true)).toBe('orders\n');
  });

  test('one fails on an HTTP error, and cannot name a host of the internet', async () => {
    const run = openShell(server, await closedPortUrl());
    await expect(run('ID=$(api GET /webhooks/none | jq .id)', false)).rejects.toThrow('404');
    expect(() => localise('curl https://example.org/a', '', '')).toThrow('https://example.org/a');
  });
});

describe('the code in docs/receiving.md', () => {
  const [handler, verifier] = pages
    .find(({ name }) => name === 'docs/receiving.md')!
    .blocks.filter(({ marks }) => marks[0] === 'js');

  async function webhookTo(url: string) {
    const webhook = await server.post('/webhooks', { name: 'orders', destinations: [{ url }] });
    return { ...webhook.destinations[0], address: webhook.url };
  }

  test('is a handler that takes a delivery and refuses a stranger', async () => {
    const url = await closedPortUrl();
    const { address, signingSecret } = await webhookTo(url);
    const env = { SIGNING_SECRET: signingSecret, PORT: new URL(url).port };
    const child = spawn(process.execPath, ['--input-type=module', '-e', handler.text], { cwd: packagePath(''), env });
    onTestFinished(() => void child.kill());
    let printed = '';
    child.stdout.on('data', (chunk) => (printed += chunk));

    const stranger = await until(() => fetch(url, { method: 'POST', body: '{}' }));
    expect(stranger.status).toBe(401);
    await fetch(address, { method: 'POST', body: '{"order": 1234}' });
    expect(await until(() => printed.endsWith('\n') && printed)).toMatch(/^dlv_\w+ { order: 1234 }\n$/);
  });

  test('verifies bytes that are no text, under both secrets of an overlap', async () => {
    const { verify } = await import(`data:text/javascript,${encodeURIComponent(verifier.text)}`);
    const receiver = await startReceiver();
    const { id, address, signingSecret } = await webhookTo(receiver.url);
    await server.post(`/destinations/${id}/rotate-secret`, { signingSecret: 'one of my own', overlapSeconds: 600 });
    await fetch(address, { method: 'POST', body: new Uint8Array([0x00, 0xff, 0xfe]) });

    const [{ headers, body }] = await receiver.waitFor(1);
    const secrets = [signingSecret, 'one of my own', 'another secret'];
    expect(secrets.map((secret) => verify(secret, headers, body))).toEqual([true, true, false]);
    expect([verify(signingSecret, headers, body.subarray(1)), verify(signingSecret, {}, body)]).toEqual([false, false]);
  });
});
