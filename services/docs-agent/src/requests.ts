import { declines, orders } from '@outerloop/integrations';

// Reads plain commands, for when no model is set.

export interface Request {
  release?: string | undefined;
  from?: string | undefined;
  paths?: string[] | undefined;
  /** How to publish, if at all. */
  as?: string | undefined;
}

const VERSION = String.raw`(?:[a-z][\w-]*[-@/])?v?\d+\.\d+(?:\.\d+)?(?:-[a-z][a-z\d]*(?:\.\d+)*)?`;
const REF = String.raw`(?<![\w./-])(?:${VERSION}|(?=[a-f]*\d)[\da-f]{7,40}|HEAD(?:~\d+)?|main|master)(?![\w/])`;
const DOTTED = /(?<![\w./~-])([\w/~-]+(?:\.[\w-]+)*)\.{2,3}([\w/~-]+(?:\.[\w-]+)*)/;
const START = new RegExp(
  String.raw`(?:\b(?:since|after|from)\b(?: \w+)??|[自从]从?) ?(${REF})|(${REF}) ?(?:以来|之后|以后)`,
  'i',
);
const NEXT =
  /\b(?:next|upcoming|unreleased|pending|not (?:yet )?released|since (?:the |our )?(?:last|latest)|bump)\b|下一?个?版|下次|未发布|即将|以来|之后/i;
const PATH =
  /(?:\b(?:in|under|touch(?:ing)?|only|for|within|path|folder|and)|只看|只包含|仅限?|[,、和]) ?`?((?:[\w.-]+\/)+[\w.*-]*)|([\w./-]+)`? ?(?:(?:folder|directory)\b|目录|文件夹)/gi;
const UNSURE =
  /\b(?:yesterday|today|week|month|quarter|year|\d+ (?:days|commits)|previous|before last|(?:last|latest) (?:two|three|\d+)|except|excluding|candidate|pre-?release|monday|friday)\b|\d{4}-\d\d-\d\d|昨天|今天|[本上这]个?[周月]|上一个版本的|除了/i;

export const isAboutChanges = (text: string): boolean =>
  /notes|change ?log|chang(?:es|ed)|what['’]?s new|what is new|version|release|\bship(?:ped)?\b|commits|semver|\.\.|发布|发版|版本|更新(?:日志|说明|内容|了)|变更|变化|改动|改了/i.test(
    text,
  );

export const isAboutPage = (text: string): boolean =>
  /\b(?:document|documentation|readme|page|guide|manual|docs for|the docs)\b|文档|手册|指南/i.test(text) &&
  !/notes|change ?log|(?:发布|发版|更新|版本)说明|更新日志/i.test(text);

/** True where the text limits the range in a way that only tags or commits can state. */
export const isUnsure = (text: string): boolean => UNSURE.test(text) && !new RegExp(REF).test(text);

export function rangeIn(text: string): Request {
  const found = [...text.matchAll(PATH)].map(([, slashed, named]) => (slashed ?? named ?? '').replace(/\.$/, ''));
  const paths = found.filter((path) => !new RegExp(`^${VERSION}$`).test(path) && !DOTTED.test(path));
  const rest = paths.reduce((left, path) => left.replace(path, ' '), text);
  const within = { paths: paths.length > 0 ? paths : undefined };
  const [, older, newer] = DOTTED.exec(rest) ?? [];
  if (older) return { from: older, release: newer, ...within };
  const refs = rest.match(new RegExp(REF, 'g')) ?? [];
  const [, since = undefined, after = undefined] = START.exec(rest) ?? [];
  const from = since ?? after ?? (refs.length > 1 && !/^(?:main|master)$/.test(refs[1] ?? '') ? refs[0] : undefined);
  const release = refs.find((ref) => ref !== from && (from || !/^(?:main|master)$/.test(ref)));
  const upToLatest = /\b(?:to|and|until) (?:the )?(?:latest|last|newest)\b|[到至]最新/i.test(rest);
  const start = from ?? (upToLatest ? release : undefined);
  if (upToLatest && start) return { from: start, release: 'latest', ...within };
  // An upcoming version has no tag yet.
  const named = /\b(?:upcoming|unreleased|next)\b|即将/i.test(rest) ? undefined : release;
  return { from, release: named ?? (from || NEXT.test(rest) ? 'next' : 'latest'), ...within };
}

/** The ways to publish, most particular first. */
const PUBLISHING = Object.entries({
  pull_request:
    /\b(?:open|create|raise|make|send|as|in|via) (?:an? )?(?:PR|pull request)\b|(?:提|开|创建|发起?).{0,3}(?:PR|合并请求|拉取请求)/i,
  release:
    /\bgithub release\b|\b(?:create|cut|as) (?:an? |the )?release\b(?! notes)|\bpublish\b.*\bgithub\b|发布到 ?github|创建 ?release/i,
  commit:
    /\b(?:update\b.*\bchange ?log|(?:add|put|write)\b.*\b(?:to|in|into) (?:the )?change ?log)|更新.{0,12}(?:changelog|变更日志)|写[入进到]|加[入到]|(?:^|\b(?:and|then|please|you) )(?:commit|publish)\b|并(?:提交|发布)|^提交/i,
});

export function publishingIn(text: string): string | undefined {
  if (declines(text, /\b(?:publish|commit|open|push)|发布(?!说明)|提交/i)) return;
  return PUBLISHING.find(([, act]) => orders(text, act))?.[0];
}

/** The projects that a text names, as whole words. */
export function projectsIn(text: string, names: readonly string[]): string[] {
  const said = ` ${text.toLowerCase().replace('后端', ' backend ').replace('前端', ' frontend ')} ${text.toLowerCase()} `;
  const named = names.filter((name) =>
    new RegExp(`(?<![a-z\\d])${name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '.')}(?![a-z\\d])`, 'u').test(said),
  );
  return named.filter((name) => !named.some((other) => other !== name && other.includes(name)));
}

/** A word that stands where a project's name would, as in "the latest billing release". */
export function strangerIn(text: string): string | undefined {
  const word =
    /\b(?:latest|last|newest|next|upcoming|the) ([a-z][\w-]*) (?:release|version|service|repo)\b(?! notes)/i.exec(
      text,
    )?.[1] ?? /前端|后端/.exec(text)?.[0];
  return /^(?:latest|last|newest|next|upcoming|stable|new|current|recent|github|tagged|first|major|minor|patch|semantic|published|public|official|v\d.*)$/i.test(
    word ?? '',
  )
    ? undefined
    : word;
}
