import { headingsIn } from '@outerloop/integrations';
import { ToolFailed } from '@outerloop/sdk';
import compare from 'semver/functions/compare.js';
import valid from 'semver/functions/valid.js';

const versionIn = (heading: string) => valid(/\d+\.\d+\.\d+(?:-[\w.]+)?/.exec(heading)?.[0]);

/** The headings that start an entry: a version's, or one of the second level that is no part of a version's. */
function entriesOf(changelog: string) {
  let inFirstLevel = false;
  return headingsIn(changelog).flatMap(({ level, text: heading, underlined, index }) => {
    const [version, isVersion] = [versionIn(heading), /^\[?v?\d+\.\d+\.\d/.test(heading)];
    if (level === 1) inFirstLevel = isVersion;
    const isEntry = isVersion ? level <= 3 : level === 2 && (version || !(underlined || inFirstLevel));
    return isEntry ? [{ heading, index, version }] : [];
  });
}

/** Puts an entry in its place by version. All else stays as it is, line ends included. */
export function addEntry(changelog: string | undefined, entry: string, tag: string): string {
  const old = changelog?.trim() ? changelog : '# Changelog\n';
  const eol = old.includes('\r\n') ? '\r\n' : '\n';
  const text = `${entry.trim().replace(/\r?\n/g, eol)}${eol}`;
  const version = versionIn(tag);
  const entries = entriesOf(old);

  const same = entries.findIndex((each) =>
    version ? each.version === version : each.heading.split(/[\s[\]]/).includes(tag),
  );
  const draft = entries[same];
  if (draft && !draft.heading.includes('(unreleased)'))
    throw new ToolFailed(`The changelog has an entry for ${tag} already.`);
  const isOlder = (each: (typeof entries)[number]) =>
    version && each.version ? compare(each.version, version) < 0 : !/unreleased|未发布/i.test(each.heading);
  const start = (draft ?? entries.find(isOlder))?.index ?? old.length;
  const rest = old.slice(draft ? (entries[same + 1]?.index ?? old.length) : start);
  const before = old.slice(0, start);
  const gap = !before.trim() || before.endsWith(eol + eol) ? '' : before.endsWith(eol) ? eol : eol + eol;
  return `${before}${gap}${text}${rest && eol}${rest}`;
}
