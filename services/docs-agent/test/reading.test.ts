import { expect, test } from 'vitest';
import { classify } from '../src/notes/classify.ts';
import { lineWriter } from '../src/notes/render.ts';
import { verifyNotes } from '../src/notes/verify.ts';
import { addEntry } from '../src/publishing/changelog.ts';
import { publishingIn, rangeIn } from '../src/requests.ts';

const change = (message, sha = 'a1b2c3d4e5') => {
  const [subject, ...body] = message.split('\n');
  return classify({ sha, subject, body: body.join('\n').trim() });
};

test.each(
  Object.entries({
    breaking: [
      ...[
        'feat!: cents',
        'chore(deps)!: node 20',
        'fix: x\n\nBREAKING CHANGE: y',
        'Tidy\n\nBREAKING-CHANGE: y',
        'Breaking: drop v1',
      ],
      ...['[breaking] rename', 'Rename the flag (breaking)', '💥 new config', 'ABC-12: feat!: x', '不兼容：移除旧接口'],
      ...['Rework (#4)\n\n* fix: a\n* feat(api)!: b', 'Rework\n\n## Breaking changes\n\nThe port moved.'],
    ],
    feature: [
      'feat(api): x',
      'Add a basket',
      '新增购物车',
      '✨ basket',
      'feat: x\n\nBreaking changes: none',
      'Add a non-breaking change',
    ],
    fix: [
      'Fixed the login',
      'parser: fix a crash',
      '[ABC-1] Resolve a leak',
      '修复登录',
      'fix: stop breaking long lines',
    ],
    security: ['fix: CVE-2026-1'],
    internal: ['chore: tidy', 'Bump zod from 3 to 4'],
    other: ['Make the header sticky', 'Address book', ''],
  }).flatMap(([section, messages]) => messages.map((message) => [message, section])),
)('%j is %s', (message, section) => expect(change(message).section).toBe(section));

test("a commit's words stay words, and its migration note is kept", () => {
  const write = lineWriter(1, 'https://github.com/o/r');
  expect(write(change('fix: <img> [x](y) in `a<b>` for @all (#7)'))).toBe(
    '- \\<img> \\[x\\](y) in `a<b>` for `@all` ([#7](https://github.com/o/r/pull/7), a1b2c3d)',
  );
  expect(write(change('feat: cents\n\nBREAKING CHANGE: Multiply\nby 100.\nRefs: 4'))).toBe(
    '- Cents. Multiply by 100. (a1b2c3d)',
  );
});

test.each([
  ['### Breaking changes\n- Cents,\n  everywhere (#1, aaaaaaa)\n### Fixes\n- Login (bbbbbbb)', undefined],
  ['### 不兼容变更\n- 以分计价 (aaaaaaa)', undefined],
  ['### Fixes\n- Login (bbbbbbb)', '1 breaking change is missing'],
  ['### Non-breaking changes\n- Cents (aaaaaaa)', '1 breaking change is missing'],
  ['<!--\n### Breaking changes\n- Cents (aaaaaaa)\n-->', '1 breaking change is missing'],
  ['### Breaking changes\n- Cents (aaaaaaa)\n- Twice as fast (ccccccc)', 'cites no commit'],
  ['### Breaking changes\n- Cents (aaaaaaa)\n\nIt is twice as fast.', 'cites no commit'],
  ['### Breaking changes\n- Cents (#9, aaaaaaa)', '#9 is not the pull request'],
])('the check on %j', (notes, problem) => {
  const changes = [change('feat!: cents (#1)', 'a'.repeat(40)), change('fix: login', 'b'.repeat(40))];
  expect(verifyNotes(notes, { changes, required: changes, everyLine: true })).toEqual(
    problem && expect.stringContaining(problem),
  );
});

test.each([
  [undefined, '# Changelog\n\nNEW\n'],
  [
    '# Log\r\n\r\n## [Unreleased]\r\n\r\n## [1.0.0]\r\n',
    '# Log\r\n\r\n## [Unreleased]\r\n\r\nNEW\r\n\r\n## [1.0.0]\r\n',
  ],
  ['## v1.10.0\n\n## v1.1.0\n', '## v1.10.0\n\nNEW\n\n## v1.1.0\n'],
  ['# 1.3.0\n\n## Added\n\n# 1.1.0\n', '# 1.3.0\n\n## Added\n\nNEW\n\n# 1.1.0\n'],
  ['## v1.2.0 (unreleased)\n- old\n\n## v1.1.0\n', 'NEW\n\n## v1.1.0\n'],
])('an entry goes into %j', (old, text) => expect(addEntry(old, 'NEW', 'v1.2.0')).toBe(text));

test.each([
  ['write release notes for the latest backend release', { release: 'latest' }],
  ['changelog for 1.2.0, please', { release: '1.2.0' }],
  ['notes for v1.0.0..v1.2.0-rc.1.', { from: 'v1.0.0', release: 'v1.2.0-rc.1' }],
  ['what is in v2.0.0 since v1.0.0?', { from: 'v1.0.0', release: 'v2.0.0' }],
  ['what changed since v1.0.0 under src/api/?', { from: 'v1.0.0', release: 'next', paths: ['src/api/'] }],
  ['what changed since the last release', { release: 'next' }],
  ['从v1.0.0到v1.1.0有哪些变更', { from: 'v1.0.0', release: 'v1.1.0' }],
  ['v1.0.0 以来 src 目录的改动', { from: 'v1.0.0', release: 'next', paths: ['src'] }],
  ['notes from v0.8.0 to the latest release', { from: 'v0.8.0', release: 'latest' }],
  ['notes for the upcoming v0.11.0', { release: 'next' }],
  ['下一个版本号是多少', { release: 'next' }],
])('the range of "%s"', (text, range) => expect(rangeIn(text)).toEqual(range));

test.each([
  ['write release notes for the latest release', undefined],
  ['write release notes with pull request links', undefined],
  ['create release notes for v1.0.0', undefined],
  ['为最新版本写发布说明', undefined],
  ['生成更新日志', undefined],
  ['update the changelog but do not commit', undefined],
  ["don't update the changelog, just show me the notes", undefined],
  ['did we update the changelog for v1.0.0?', undefined],
  ['要不要更新 changelog？', undefined],
  ['can you update the changelog?', 'commit'],
  ['update CHANGELOG.md', 'commit'],
  ['把变更写入 CHANGELOG 并提交', 'commit'],
  ['update the changelog and open a PR', 'pull_request'],
  ['publish the notes as a GitHub release', 'release'],
])('"%s" publishes as %s', (text, as) => expect(publishingIn(text)).toBe(as));
