import { EMAIL, type Example, iso, json, newId, seconds, uuid } from './example.ts';

export const development: Example[] = [
  {
    name: 'github',
    title: 'GitHub',
    description: 'One commit was pushed to main.',
    provider: 'github',
    request(now) {
      const commit = { id: newId('', 20), message: 'Fix the order total', timestamp: iso(now) };
      return json(
        {
          ref: 'refs/heads/main',
          after: commit.id,
          repository: { name: 'shop', full_name: 'example/shop', html_url: 'https://example.com/example/shop' },
          sender: { login: 'sample-developer' },
          commits: [commit],
          head_commit: commit,
        },
        { 'x-github-event': 'push', 'x-github-delivery': uuid() },
      );
    },
  },
  {
    name: 'vercel',
    title: 'Vercel',
    description: 'A production deployment succeeded.',
    provider: 'vercel',
    request: (now) =>
      json({
        id: newId(''),
        type: 'deployment.succeeded',
        createdAt: now,
        payload: {
          target: 'production',
          project: { id: 'prj_example' },
          deployment: { id: 'dpl_example', name: 'shop', url: 'shop.example.com' },
        },
      }),
  },
  {
    name: 'sentry',
    title: 'Sentry',
    description: 'A new error was seen for the first time.',
    provider: 'sentry',
    request: (now) =>
      json(
        {
          action: 'created',
          installation: { uuid: '00000000-0000-4000-8000-000000000000' },
          data: {
            issue: {
              id: '1001',
              shortId: 'SHOP-1',
              title: 'TypeError: cart is undefined',
              level: 'error',
              firstSeen: iso(now),
              project: { slug: 'shop' },
            },
          },
        },
        { 'sentry-hook-resource': 'issue', 'sentry-hook-timestamp': String(seconds(now)), 'request-id': newId('', 16) },
      ),
  },
  {
    name: 'linear',
    title: 'Linear',
    description: 'An issue was created.',
    provider: 'linear',
    request: (now) =>
      json(
        {
          action: 'create',
          type: 'Issue',
          createdAt: iso(now),
          data: { id: uuid(), identifier: 'SHOP-1', title: 'Add gift cards', priority: 2, state: { name: 'Todo' } },
          webhookTimestamp: now,
        },
        { 'linear-event': 'Issue', 'linear-delivery': uuid() },
      ),
  },
  {
    name: 'jira',
    title: 'Jira',
    description: 'A bug was filed.',
    provider: 'jira',
    request: (now) =>
      json(
        {
          timestamp: now,
          webhookEvent: 'jira:issue_created',
          issue: {
            id: '10001',
            key: 'SHOP-1',
            fields: { summary: 'The cart forgets coupons', issuetype: { name: 'Bug' }, status: { name: 'To Do' } },
          },
        },
        { 'x-atlassian-webhook-identifier': uuid() },
      ),
  },
  {
    name: 'clerk',
    title: 'Clerk',
    description: 'A user signed up.',
    provider: 'clerk',
    request: (now) =>
      json(
        {
          type: 'user.created',
          object: 'event',
          timestamp: now,
          data: { id: 'user_example', object: 'user', email_addresses: [{ email_address: EMAIL }], created_at: now },
        },
        { 'svix-id': newId('msg_') },
      ),
  },
  {
    name: 'supabase',
    title: 'Supabase',
    description: 'An auth hook runs before a user is created.',
    provider: 'supabase',
    request: (now) =>
      json({
        metadata: { uuid: uuid(), time: iso(now), name: 'before-user-created', ip_address: '192.0.2.1' },
        user: { id: uuid(), email: EMAIL, app_metadata: { provider: 'email' }, is_anonymous: false },
      }),
  },
];
