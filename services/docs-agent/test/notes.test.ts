import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openRequest, openSandbox, scriptedModel } from '@outerloop/testing';
import { expect, onTestFinished, test } from 'vitest';
import { makeHistory } from '../../../test/support/history.ts';
import { docsAgent } from '../src/index.ts';

const people = { requester: {}, lead: { roles: ['admin'] } };
const said = (thread) => openRequest(thread)?.title ?? thread.end.result.summary;

async function setUp(commits, settings = {}, script = undefined) {
  const repo = makeHistory(commits);
  const agent = docsAgent({ projects: { backend: { repository: repo.dir, ...settings } } });
  const box = await openSandbox({ agents: [agent], people, model: script && scriptedModel(script(repo)) });
  onTestFinished(() => box.close());
  return { ...repo, box, ask: async (text) => said(await box.send(text)) };
}

const RELEASES = [
  { message: 'Start', tag: 'v1.9.0' },
  {
    message: 'feat(api)!: prices in cents (#12)',
    files: { 'api/price.js': 'export const toCents = 1;\n' },
    tag: 'v1.10.0-rc.1',
  },
  { message: 'Fix the login', tag: 'v1.10.0' },
  { message: 'Add a basket', tag: 'v1.11.0-rc.1' },
];

test('the latest release is the highest stable one, and takes in its candidates', async () => {
  const { ask, short, git } = await setUp(RELEASES);
  git(['remote', 'add', 'origin', 'https://user:hidden@github.com/o/r.git']);
  expect(
    await ask('write release notes for the latest backend release'),
  ).toBe(`Release notes for backend: 2 changes from v1.9.0 to v1.10.0.

## v1.10.0 (2026-12-23)

### Breaking changes

- **api:** Prices in cents ([#12](https://github.com/o/r/pull/12), ${short[1]})

### Fixes

- Fix the login (${short[2]})

Saved as backend-v1.10.0-notes.md.`);
  expect(await ask('下一个版本号是多少')).toContain(
    '建议版本号：v1.11.0 (new features since v1.10.0; already tagged as a pre-release: v1.11.0-rc.1)',
  );
  expect(await ask('notes for 1.10.0, only api/')).toContain('1 change in api from v1.9.0');
  expect(await ask('notes for 1.10.0, only nope/')).toContain('has never had nope');
  expect(await ask('notes for v3.0.0')).toContain('no tag, branch or commit "v3.0.0"');
  expect(await ask('notes for v1.10.0..v1.9.0')).toContain('comes after');
  expect(await ask('notes for the latest billing release')).toBe('Which project is this for?');
  expect(await ask('what changed last week?')).toContain('Which release');
  expect(await ask('document src/app.js')).toContain('needs a model');
});

test.each([
  ['v0.3.1', 'feat!: x', 'v0.4.0'],
  ['1.3.1', 'feat!: x', '2.0.0'],
  ['v1.3.1', 'Tweak x', 'v1.3.2'],
])('after %s, "%s" calls for %s', async (tag, message, next) => {
  const { ask } = await setUp([{ message: 'Start', tag }, message]);
  expect(await ask('what should the next version be?')).toContain(`Suggested version: ${next} `);
});

test('merges give their commits a pull request, even under a path, and reverts cancel out', async () => {
  const revert = (index) => (hashes) => `Revert it\n\nThis reverts commit ${hashes[index]}.`;
  const { ask, short } = await setUp(
    [
      { message: 'Start', tag: 'api-v1.0.0' },
      { message: 'Add search', branch: 'side', files: { 'api/search.js': '1' } },
      { message: 'Add a logo', files: { 'web/logo.svg': '1' }, tag: 'web-v9.0.0' },
      {
        message: 'Merge pull request #5 from o/side\n\nfeat!: search replaces browse',
        merge: 'side',
        files: { 'api/search.js': '1' },
      },
      { message: 'Add a mistake', files: { 'api/a.js': '1' } },
      { message: revert(4), files: { 'api/a.js': '2' } },
      { message: 'Add a second thought', files: { 'api/b.js': '1' } },
      { message: revert(6), files: { 'api/b.js': '2' } },
      { message: revert(7), files: { 'api/b.js': '1' }, tag: 'api-v2.0.0' },
    ],
    { tagPrefix: 'api-', paths: ['api'] },
  );
  expect((await ask('release notes')).match(/^- .*/gm)).toEqual([
    `- Search replaces browse (#5, ${short[3]})`,
    `- Add search (#5, ${short[1]})`,
    `- Add a second thought (${short[6]})`,
  ]);
});

test('tags that are dates work, and a shallow clone is refused', async () => {
  const { ask, dir, hashes } = await setUp([
    { message: 'Start', tag: 'r2026-11' },
    'Add x',
    { message: 'Fix y', tag: 'r2026-12' },
  ]);
  expect(await ask('release notes')).toContain('2 changes from r2026-11 to r2026-12');
  writeFileSync(join(dir, '.git/shallow'), `${hashes[1]}\n`);
  expect(await ask('release notes')).toContain('is shallow');
});

test('long notes are cut for the decider, breaking changes first, and the file has them all', async () => {
  const { box } = await setUp([...Array.from({ length: 20 }, (_, n) => `Fix ${n} ${'x'.repeat(290)}`), 'feat!: last']);
  const thread = await box.send('release notes');
  expect(said(thread)).toMatch(/Breaking changes\n\n- Last[\s\S]*\d+ more lines are in/);
  expect(`${await box.store.records.blob(thread.files[0].hash)}`.match(/^- /gm)).toHaveLength(21);
});

test("a commit shows its diff, holds only the changelog, and leaves people's work alone", async () => {
  const { box, git, dir, ask } = await setUp(RELEASES);
  writeFileSync(join(dir, 'staged.txt'), 'mine');
  git(['add', 'staged.txt']);
  const asked = await box.send('update the changelog');
  expect(openRequest(asked).evidence).toMatch(/\+\+\+ b\/CHANGELOG.md[\s\S]*\+- \*\*api:\*\* Prices in cents/);
  expect(said(await box.answer(asked, 'lead', 'approve'))).toMatch(/^Committed CHANGELOG.md to main/);
  expect(git(['show', '--name-only', '--format='])).toBe('CHANGELOG.md');
  expect(git(['status', '--porcelain'])).toBe('A  staged.txt');
  expect(await ask('update the changelog')).toContain('has an entry for v1.10.0 already');
  writeFileSync(join(dir, 'CHANGELOG.md'), 'my edit');
  expect(await ask('update the changelog for v1.9.0')).toContain('changes that are not committed');
  expect(readFileSync(join(dir, 'CHANGELOG.md'), 'utf8')).toBe('my edit');
});

test('a tag that moves after the request needs a new approval', async () => {
  const { box, git } = await setUp(RELEASES);
  const asked = await box.send('update the changelog');
  git(['tag', '--force', 'v1.10.0', 'main']);
  expect(openRequest(await box.answer(asked, 'lead', 'approve')).evidence).toContain('Add a basket');
  expect(git(['rev-list', '--count', 'main'])).toBe('4');
});

test('a model can neither publish nor finish with a breaking change left out', async () => {
  const { box } = await setUp(RELEASES, {}, ({ short }) => [
    { intent: 'read_changes', input: {} },
    { intent: 'publish_notes', input: { as: 'commit', notes: `- Login works (${short[2]})` } },
    { intent: 'done', input: { summary: `- Login works (${short[2]})` } },
    { intent: 'done', input: { summary: `Breaking changes:\n- Use cents (${short[1]})` } },
  ]);
  const thread = await box.send('notes, please');
  expect(thread.actions.slice(1, 3).map(({ error }) => error)).toEqual(
    Array(2).fill(expect.stringContaining('breaking change is missing')),
  );
  expect([thread.requests, thread.end.phase]).toEqual([[], 'done']);
});

test('a page is drafted from sources that were read, and its approver hears of invented names', async () => {
  const page = { path: 'docs/price.md', content: 'Use `toCents` or `toEuros`.', sources: ['api/price.js'] };
  const { box, git, dir } = await setUp(RELEASES, {}, () => [
    { intent: 'read_source', input: { paths: ['.env'] } },
    { intent: 'draft_page', input: page },
    { intent: 'read_source', input: { paths: ['api', 'api/price.js'] } },
    { intent: 'read_source', input: { paths: ['../other'] } },
    { intent: 'draft_page', input: page },
    { intent: 'publish_page', input: { path: page.path, as: 'commit' } },
    { intent: 'done', input: { summary: 'Committed the page.' } },
  ]);
  writeFileSync(join(dir, '.env'), 'PRIVATE=1');
  const asked = await box.send('document the prices');
  expect(asked.actions[0].result[0].exists).toBe(false);
  expect(asked.actions.slice(1, 4).map(({ outcome }) => outcome)).toEqual(['failed', 'succeeded', 'denied']);
  expect(openRequest(asked).evidence).toContain('in none of them: toEuros.');
  await box.answer(asked, 'lead', 'approve');
  expect(git(['show', 'main:docs/price.md'])).toBe(page.content);
});

test.for(['save_notes', 'publish_notes'])('%s replaces the saved draft with the reworded notes', async (intent) => {
  const { box } = await setUp(RELEASES, {}, ({ short }) => [
    { intent: 'read_changes', input: {} },
    { intent, input: { as: 'commit', notes: `### Breaking changes\n- Count in cents now (${short[1]})` } },
    { intent: 'done', input: { summary: `Breaking changes:\n- Count in cents now (${short[1]})` } },
  ]);
  let thread = await box.send('friendly notes, please');
  if (openRequest(thread)) thread = await box.answer(thread, 'lead', 'approve');
  expect(thread.files[1].name).toBe(thread.files[0].name);
  expect(`${await box.store.records.blob(thread.files[1].hash)}`).toContain('Count in cents now');
});
