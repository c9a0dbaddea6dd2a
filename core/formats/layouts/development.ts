import { isObject, type Value } from '../../payloads/value.ts';
import { at, has, joined, type Layout, linesOf, prefixed, type Read, under } from './layout.ts';

const branchOf = (ref: string | undefined) => ref?.replace(/^refs\/(?:heads|tags)\//, '');

const commitsOf = (read: Read, payload: Value) =>
  linesOf(read, payload, 'commits', (commit) => commit('message')?.split('\n', 1)[0]);

/** A description is news only when it has just been written. */
const WRITING_ACTIONS = ['opened', 'open', 'created', 'create', 'edited', 'published'];
const isWriting = (action: string | undefined) => action === undefined || WRITING_ACTIONS.includes(action);

/** What a GitHub event can be about. Where a payload has several, the first counts. */
const GITHUB_SUBJECTS = `pull_request issue discussion release deployment_status deployment workflow_job workflow_run
  check_run check_suite milestone label alert package forkee member team`.split(/\s+/);

/** `hook` holds the webhook's own URL. */
const GITHUB_ENVELOPE = ['repository', 'sender', 'organization', 'installation', 'enterprise', 'changes', 'hook'];

const ownObjectOf = (payload: Value) =>
  Object.keys(isObject(payload) ? payload : {}).find(
    (key) => !GITHUB_ENVELOPE.includes(key) && isObject(at(payload, key)),
  );

const isFromGitHub = (payload: Value) =>
  has('sender.login')(payload) && ['repository', 'organization', 'installation'].some((key) => has(key)(payload));

const githubPush: Layout = {
  matches: (payload) => isFromGitHub(payload) && has('ref', 'commits')(payload),
  pick: (read, payload) => ({
    title: prefixed(read('deleted') === 'true' ? 'Deleted ' : 'Push to ', branchOf(read('ref'))),
    text: commitsOf(read, payload),
    fields: { Repository: read('repository.full_name'), By: read('sender.login'), Link: read('compare') },
  }),
};

const github: Layout = {
  matches: isFromGitHub,
  pick(read, payload) {
    const subject = GITHUB_SUBJECTS.find((key) => isObject(at(payload, key)));
    const about: Read = subject ? under(read, subject) : read;
    const remark = ['comment', 'review', 'answer'].find((key) => isObject(at(payload, key)));
    const action = read('action');
    const isMerge = action === 'closed' && about('merged') === 'true';
    const description = isWriting(action) ? about('body', 'description') : undefined;
    return {
      title: joined(
        ' ',
        prefixed('#', about('number')),
        about(
          'title',
          'context',
          'full_name',
          'name',
          'tag_name',
          'login',
          'security_advisory.summary',
          'rule.description',
        ),
      ),
      text: remark ? read(`${remark}.body`) : description,
      fields: {
        Action: isMerge ? 'merged' : action,
        State: read('review.state') ?? about('conclusion', 'state', 'status'),
        Label: subject === 'label' ? undefined : read('label.name'),
        Assignee: read('assignee.login'),
        Reviewer: read('requested_reviewer.login'),
        Environment: about('environment'),
        [read('ref_type') === 'tag' ? 'Tag' : 'Branch']: branchOf(about('head.ref', 'head_branch', 'ref')),
        Repository: read('repository.full_name'),
        Organization: read('repository.full_name') ? undefined : read('organization.login'),
        By: read('sender.login'),
        Link: (remark && read(`${remark}.html_url`)) ?? about('html_url', 'target_url', 'repository.html_url'),
      },
      moreFrom: subject || remark ? undefined : ownObjectOf(payload),
    };
  },
};

const gitlab: Layout = {
  matches: has('object_kind', 'project'),
  pick(read, payload) {
    const object = under(read, 'object_attributes');
    const isPush = read('object_kind')?.endsWith('push');
    const description = isWriting(object('action')) ? object('description') : undefined;
    return {
      title: isPush
        ? prefixed('Push to ', branchOf(read('ref')))
        : (object('title', 'name') ??
          read('issue.title', 'build_name', 'name') ??
          (object('note') && read('merge_request.title'))),
      text: isPush ? commitsOf(read, payload) : (object('note') ?? description),
      fields: {
        Action: object('action') ?? read('action'),
        State: object('status', 'state') ?? read('build_status', 'status'),
        Branch: object('source_branch', 'ref'),
        Project: read('project.path_with_namespace', 'project.name'),
        By: read('user.username', 'user_username', 'user.name', 'user_name'),
        Link: object('url') ?? read('url', 'project.web_url'),
      },
    };
  },
};

const linear: Layout = {
  matches: has('webhookTimestamp', 'type', 'data'),
  pick(read) {
    const data = under(read, 'data');
    return {
      title: joined(' ', data('identifier', 'issue.identifier'), data('title', 'issue.title', 'name')),
      text: data('body') ?? (isWriting(read('action')) ? data('description') : undefined),
      fields: {
        Action: read('action'),
        State: data('state.name'),
        Priority: data('priorityLabel'),
        Assignee: data('assignee.name'),
        By: read('actor.name', 'data.user.name'),
        Link: read('url', 'data.url'),
      },
      moreFrom: data('title', 'body') ? undefined : 'data',
    };
  },
};

const jira: Layout = {
  matches: has('webhookEvent', 'issue.key'),
  pick(read, payload) {
    const issue = under(read, 'issue.fields');
    const changes = linesOf(read, payload, 'changelog.items', (item) => joined(': ', item('field'), item('toString')));
    const isNew = read('webhookEvent') === 'jira:issue_created';
    return {
      title: joined(' ', read('issue.key'), issue('summary')),
      text: read('comment.body') ?? (isNew ? issue('description') : changes),
      fields: {
        Type: issue('issuetype.name'),
        Status: issue('status.name'),
        Priority: issue('priority.name'),
        Assignee: issue('assignee.displayName'),
        By: read('comment.author.displayName', 'user.displayName'),
      },
    };
  },
};

const sentry: Layout = {
  matches: has('installation.uuid', 'action', 'data'),
  pick(read, payload) {
    const subject = ['data.issue', 'data.event', 'data.error'].find((path) => isObject(at(payload, path))) ?? 'data';
    const about = under(read, subject);
    return {
      title: about('title', 'description_title'),
      text: about('culprit', 'description_text', 'comment'),
      fields: {
        Action: read('action'),
        Level: about('level'),
        Project: about('project.slug', 'project_slug'),
        Issue: about('shortId'),
        Rule: read('data.triggered_rule'),
        Link: about('web_url', 'permalink'),
      },
      moreFrom: about('title', 'description_title') ? undefined : subject,
    };
  },
};

export const developmentLayouts = [githubPush, github, gitlab, linear, jira, sentry];
