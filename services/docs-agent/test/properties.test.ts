import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { classify, SECTIONS } from '../src/notes/classify.ts';
import { addEntry } from '../src/publishing/changelog.ts';
import { publishingIn, rangeIn } from '../src/requests.ts';

const version = fc.tuple(fc.nat(12), fc.nat(12), fc.nat(12)).map((parts) => `v${parts.join('.')}`);
const commitText = jumbleOf(
  'feat',
  'fix',
  '(api)',
  '!',
  ': ',
  ' (#12)',
  'Revert ',
  'ABC-1 ',
  'a thing',
  '修复',
  '(',
  ' ',
);

test('any commit has a section and words, and a breaking footer always counts', () => {
  const property = fc.property(commitText, commitText, (subject, body) => {
    const { section, text } = classify({ sha: 'a', subject, body });
    expect([section in SECTIONS, text.length > 0]).toEqual([true, true]);
    const breaking = classify({ sha: 'a', subject, body: `${body}\n\nBREAKING CHANGE: the port moved` });
    expect(breaking).toMatchObject({ section: 'breaking', detail: 'the port moved' });
  });
  fc.assert(property, seeded());
});

test('an entry goes in its place by version, once, and the rest of a changelog is kept', () => {
  const changelog = fc.record({
    versions: fc.uniqueArray(version, { minLength: 2, maxLength: 5 }),
    start: oneOf('', '\ufeff', '# Changelog\n\n', '# Changelog\n\n## [Unreleased]\n\n'),
    heading: oneOf('## §', '## [§] - 2026-01-02', '# §', '### §', '§\n------', '§ (2026-01-02)\n====='),
    body: oneOf(
      '- A fix',
      '### Added\n\n- A thing',
      'Added\n-----\n\n- A thing',
      '```md\n## v0.0.0\n## Usage\n```',
      '- Needs v99.0.0\n---',
    ),
    eol: oneOf('\n', '\r\n'),
  });
  const property = fc.property(changelog, ({ versions, start, heading, body, eol }) => {
    const [tag] = versions;
    const newestFirst = versions.toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }));
    const entryOf = (each) => (each === tag ? `## ${tag}\n\n- New\n` : `${heading.replace('§', each)}\n\n${body}\n`);
    const textOf = (some) => (start + some.map(entryOf).join('\n')).replaceAll('\n', eol);
    const old = textOf(newestFirst.filter((each) => each !== tag));
    expect(addEntry(old, entryOf(tag), tag)).toBe(textOf(newestFirst));
    expect(() => addEntry(old, 'Again', versions[1])).toThrow('already');
  });
  fc.assert(property, seeded());
});

test('a range is read as it was written', () => {
  const forms = oneOf(
    'notes for A..B',
    'notes from A to B.',
    'what is in B since A?',
    '从A到B有哪些变更',
    'changes between A and B',
  );
  const tag = fc.tuple(oneOf('', 'api-', 'web/'), version, oneOf('', '-rc.1')).map((parts) => parts.join(''));
  const property = fc.property(forms, fc.uniqueArray(tag, { minLength: 2, maxLength: 2 }), (form, [from, release]) => {
    expect(rangeIn(form.replace('A', from).replace('B', release))).toEqual({ from, release });
  });
  fc.assert(property, seeded());
});

test('nothing is published where a request says not to', () => {
  const texts = jumbleOf(
    'update the changelog',
    ' and ',
    'open a PR',
    'publish',
    'v1.2.0',
    '..',
    ', ',
    '. ',
    '?',
    '发布到 GitHub',
    'src/',
  );
  const property = fc.property(texts, oneOf("don't publish", 'do not commit it', '先不要发布'), (text, no) => {
    expect(rangeIn(text).release).toBeTruthy();
    expect([publishingIn(`${text}, ${no}`), publishingIn(`${no}. ${text}`)]).toEqual([undefined, undefined]);
  });
  fc.assert(property, seeded());
});
