import { answerTo, ask, done, inLanguageOf, refuse, type Say } from '@outerloop/integrations';
import type { AgentState, Intent, Json } from '@outerloop/sdk';
import {
  isAboutChanges,
  isAboutPage,
  isUnsure,
  projectsIn,
  publishingIn,
  type Request,
  rangeIn,
  strangerIn,
} from './requests.ts';

const questionsIn = (say: Say) => ({
  task: say(
    'I can write release notes and changelog entries. Which release, or range of tags, should they cover?',
    '我可以撰写发布说明和更新日志。需要涵盖哪个版本，或哪两个标签之间的范围？',
  ),
  project: say('Which project is this for?', '这是哪个项目的？'),
});

/** Takes structured input to its end. With no model it reads plain commands too, and asks for what it cannot find. */
export function playbook(state: AgentState, projects: readonly string[]): Intent | undefined {
  const { data, actions, hasModel } = state;
  const say = inLanguageOf(state.goal);
  const ASK = questionsIn(say);
  const given = (data?.release ?? data?.from) !== undefined;
  const last = actions.at(-1);
  if ((hasModel && (!given || state.messages.length > 0)) || last?.tool === 'done') return;
  if (last?.outcome === 'rejected')
    return done(say(`Nothing was published. ${last.error}`, `未发布任何内容。${last.error}`));
  if (last?.outcome === 'unknown')
    return done(say(`It is not known whether it was published. ${last.error}`, `无法确定是否已发布。${last.error}`));
  if (last?.error)
    return refuse(
      `${last.tool === 'publish_notes' ? say('Nothing was published. ', '未发布任何内容。') : ''}${last.error}`,
    );
  if (last?.tool === 'publish_notes')
    return done(
      last.result.summary ??
        say(
          `${last.result.confirmedBy} confirmed that it was published.`,
          `${last.result.confirmedBy} 已确认发布完成。`,
        ),
      last.result,
    );

  const text = state.goal.slice(0, 2_000);
  if (last?.tool === 'read_changes') {
    const as = given ? data.publish : publishingIn(text);
    return as && last.result.notes
      ? { intent: 'publish_notes', input: { ...last.input, as } }
      : present(last.result, say);
  }
  const read = (project: string | undefined, { release, from, paths }: Request) => ({
    intent: 'read_changes',
    input: { project, release, from, paths },
  });
  if (given) return read(data.project, data);

  if (isAboutPage(text))
    return refuse(
      say(
        'Writing a page needs a model, and none is set (OPENAI_MODEL). Release notes work without one.',
        '撰写文档页面需要模型，但尚未设置（OPENAI_MODEL）。发布说明不需要模型。',
      ),
    );
  const range = answerTo(state, ASK.task);
  if (
    range
      ? isUnsure(range) || !(isAboutChanges(range) || /latest|next|最新|\d/i.test(range))
      : isUnsure(text) || !isAboutChanges(text)
  ) {
    return ask(ASK.task, [say('The latest release', '最新版本'), say('The unreleased changes', '未发布的变更')]);
  }
  const named = data?.project
    ? [data.project]
    : projectsIn(answerTo(state, ASK.project) ?? `${text} ${range ?? ''}`, projects);
  const [project, another] = named.length > 0 || strangerIn(text) ? named : projects;
  if (!project || another) return ask(ASK.project, projects);
  return read(project, { ...rangeIn(range ?? text), paths: rangeIn(text).paths });
}

function present({ project, range, notes, nextVersion, omitted, file, tag }: Json, say: Say): Intent {
  if (!notes)
    return done(
      say(`${project} has nothing to write notes for: ${range}.`, `${project} 没有可写入发布说明的内容：${range}。`),
    );
  const version = nextVersion ? say(` Suggested version: ${nextVersion}.`, `建议版本号：${nextVersion}。`) : '';
  const rest = omitted
    ? say(`${omitted} more lines are in ${file}.`, `另有 ${omitted} 行，见 ${file}。`)
    : say(`Saved as ${file}.`, `已保存为 ${file}。`);
  return done(
    `${say(`Release notes for ${project}: ${range}.`, `${project} 的发布说明：${range}。`)}${version}\n\n${notes}\n\n${rest}`,
    { tag, file },
  );
}
