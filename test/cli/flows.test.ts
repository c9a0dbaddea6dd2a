import { expect, test } from 'vitest';
import { inLine, NO_RETRIES, post, withFlow } from '../flows/build.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { commandsOn, fileWith } from './command.ts';

const postern = usePostern();
const run = commandsOn(postern, { TOKEN: 'made-up' });

test('a flow is saved and tested from a file, and its failed runs are shown and resumed under the next version', async () => {
  const [broken, working] = [await startReceiver(400), await startReceiver()];
  const hook = await withFlow(postern, null, { name: 'resumed' });
  const flowTo = ({ url }) =>
    fileWith('flow.json', `\uFEFF${JSON.stringify(inLine(post('Send', url, NO_RETRIES)), null, 1)}\r\n`);
  expect((await run('flows save resumed', flowTo(broken))).out).toBe('Saved version 1, with 1 node.\n');
  const failed = await hook.run('{"id":12345678901234567890}', { 'content-type': 'application/json' });
  await hook.run({ id: 2 });

  const [listed, shown, asJson, logs, flow] = await Promise.all([
    run('runs list --webhook resumed --status failed'),
    run('runs show --data', failed.id),
    run('runs show --json', failed.id),
    run('logs --level error --webhook resumed --correlation-id', failed.eventId),
    run('flows show resumed'),
  ]);
  expect(listed.out.match(/run_\w+ .* resumed +failed/g)).toHaveLength(2);
  expect(shown.out).toMatch(/1 +Send +failed[^]*"id": 12345678901234567890/);
  expect(asJson.out).toContain('"id": 12345678901234567890');
  expect(logs.out.match(/error .* Send: the answer was 400/g)).toHaveLength(1);
  expect(flow.out).toMatch(/Version 1[^]*Send +Send +http +the webhook/);

  await run('flows save resumed', flowTo(working));
  await run('runs resume --latest-flow', failed.id);
  expect((await run('runs resume --webhook resumed --latest-flow --yes')).out).toBe('Resumed 1 run.\n');
  await run('events replay --run-flow', failed.eventId);
  await postern.idle();
  expect([broken.requests.length, working.requests.length]).toEqual([2, 3]);

  const [saved, draft] = await Promise.all([
    run('flows test resumed', fileWith('order.json', '{"id":3}')),
    run('flows test resumed --event', failed.eventId, '--flow', flowTo(broken)),
  ]);
  expect([saved.code, working.requests[3].text, draft.code, broken.requests.length]).toEqual([0, '{"id":3}', 1, 3]);
});

test('links, credentials and the preset are kept from the command line', async () => {
  const receiver = await startReceiver();
  const { id: workspaceId } = await postern.post('/workspaces', { name: 'far' });
  await postern.post('/webhooks', { name: 'there', workspaceId });
  await postern.post('/webhooks', { name: 'here', internalCalls: true });
  const [link, credential, organization] = await Promise.all([
    run('links create here there --target-workspace far --timeout 1m --json'),
    run(`credentials create model openai --set baseUrl=${receiver.url} --set-env apiKey=TOKEN --json`),
    run('organization update --preset pro'),
  ]);
  expect(JSON.parse(credential.out).settings).toEqual({ type: 'openai', baseUrl: receiver.url, apiKey: '********' });
  expect(organization.out).toMatch(/Preset +pro[^]*Call depth +5/);

  const [links, renamed] = await Promise.all([run('links list here'), run('credentials update model --name brain')]);
  expect(links.out).toMatch(/far\/there +sync, 60 s +waiting .* The target has internal calls off/);
  expect(renamed.out).toMatch(/brain +openai/);
  const { id } = JSON.parse(link.out);
  expect((await run('links disable', id)).out).toContain('paused');
  expect((await run('links delete', id)).err).toMatch(/Remove the link from \S+\/here to far\/there\?/);
  const deleted = await Promise.all([run('links delete --yes', id), run('credentials delete brain --yes')]);
  expect([...deleted.map(({ code }) => code), (await postern.get('/credentials')).data]).toEqual([0, 0, []]);
});
