import { asksQuestion, declines } from '@outerloop/integrations';
import type { Intent } from '@outerloop/sdk';
import type { Fields, Priority, TrackerName } from './ticket.ts';

/** What a plain request asks for. `sure` is false for text that merely might be a ticket. */
export type Command =
  | { kind: 'triage'; id: string; lookOnly?: boolean }
  | {
      kind: 'file';
      text: string;
      title?: string | undefined;
      tracker?: TrackerName | undefined;
      sure: boolean;
      asIs?: boolean;
      /** It is assessed, and not filed. */
      lookOnly?: boolean;
      /** What the request itself says of the ticket, as in "file an urgent ticket". */
      stated?: Fields;
    }
  | { kind: 'step'; step: Intent }
  | { kind: 'forbidden' }
  | { kind: 'unclear' };

const ID = String.raw`(?:(?:jira |github )?(?:ticket|issue|bug)\s*|工单\s*)?(https?://\S+\d|(?:[\w-]+/[\w.-]+)?#\d+|[a-z][a-z\d_]*-\d+|(?<=(?:ticket|issue|工单)\s*)\d+)\s*`;
const NOUN = String.raw`(?:(?:jira|github|gh|local|support|customer|new|bug|urgent|high[- ]priority|low[- ]priority) )*(?:ticket|issue|bug|report|task|complaint|request|e-?mail|message|jira)s?\b`;
const ONLY_IDS = /#\d+|\b[a-z]+-\d+|\band\b|和/gi;
const POLITE = /^(?:(?:please|pls|can you|could you|would you|hey|hi)[, ]+|请你?|麻烦你?|帮我|帮忙)+/i;
const PRIORITY_WORDS: Record<string, Priority> = {
  ...{
    urgent: 'urgent',
    highest: 'urgent',
    critical: 'urgent',
    high: 'high',
    normal: 'normal',
    medium: 'normal',
    low: 'low',
  },
  ...{ 紧急: 'urgent', 高: 'high', 中: 'normal', 普通: 'normal', 低: 'low' },
};
const PRIORITY = `(${Object.keys(PRIORITY_WORDS).join('|')})`;
/** The patterns try each way of splitting a gap, so a longer one than any indentation is cut. */
const LONG_GAP = /(\s{40})\s+/g;
const END = String.raw`\s*(?:please)?[.!?。！？]?$`;

const step = (intent: string, input: object): Command => ({ kind: 'step', step: { intent, input } });
const unquote = (text: string) => text.trim().replace(/^["“'](.*)["”']$/s, '$1');
const labels = (id: string, list: string) =>
  step('update_ticket', {
    id,
    labels: list
      .split(/\s*(?:[,，、]|\band\b|和)\s*/)
      .map(unquote)
      .filter(Boolean),
  });
const priority = (id: string, word: string) =>
  step('update_ticket', { id, priority: PRIORITY_WORDS[word.toLowerCase()] });
const trackerIn = (words: string) =>
  /jira|github|local/i.exec(words.replace(/\bgh\b/i, 'github').replace('本地', 'local'))?.[0].toLowerCase() as
    | TrackerName
    | undefined;

const statedIn = (order: string): Fields => ({
  priority: PRIORITY_WORDS[/\b(?:urgent|high|low)\b/i.exec(order)?.[0].toLowerCase() ?? ''],
});

/** Each takes the groups of its pattern, and the config's teams. The first that fits wins. */
const FORMS: [string, (groups: [string, string], teams: string[]) => Command][] = [
  [
    String.raw`^(?:delete|remove|purge|wipe|close|erase) (?:(?:all|the|this|that|these|every|my|our|of|open|old|closed|duplicate|spam|jira|github) )*(?:tickets?\b|issues?\b|\w+-\d|#\d)|^(?:删除|删掉|清空|关闭).{0,12}(?:工单|-\d)`,
    () => ({ kind: 'forbidden' }),
  ],
  [
    `^(?:triage|classify|categori[sz]e|prioriti[sz]e|sort|route|handle|分诊|分类|处理)(?:一下)?\\s*${ID}${END}`,
    ([id]) => ({ kind: 'triage', id }),
  ],
  [
    `^(?:summari[sz]e|show(?: me)?|look at|what is|what['’]s|is|(?:find|look for|check for|any) duplicates (?:of|for)|总结|查看|看看)(?:一下)?\\s*${ID}(?:about|a duplicate|urgent)?${END}`,
    ([id]) => ({ kind: 'triage', id, lookOnly: true }),
  ],
  [
    `^(?:comment on|add a (?:note|comment) (?:to|on)|note on|[在给])\\s*${ID}(?:[:：,]|that|saying|[上里]?(?:添加|加个?)?(?:备注|评论)[:：]?)\\s*(.+)`,
    ([id, text]) => step('comment_on_ticket', { id, text: unquote(text) }),
  ],
  [
    `^(?:(?:reply|respond|write) (?:to|on)|answer|tell|回复)\\s*(?:the (?:customer|reporter) (?:on|of|in) )?${ID}(?:的客户)?(?:[:：,]|that|saying|with)\\s*(.+)`,
    ([id, text]) => step('reply_to_customer', { id, text: unquote(text) }),
  ],
  [
    `^(?:set|mark|make|change|raise|lower|escalate|[把将])\\s*(?:the priority of )?${ID}(?:['’]s )?(?:priority |的?优先级)?(?:to |as |[设改调标][置记整]?[为成])?${PRIORITY}(?: priority|优先级)?${END}`,
    ([id, word]) => priority(id, word),
  ],
  [`^(?:label|tag)\\s*${ID}(?:as |with )?(.+?)${END}`, ([id, list]) => labels(id, list)],
  [`^add (?:the |an? )?labels? (.+?) to ${ID}${END}`, ([list, id]) => labels(id, list)],
  [
    `^[给为]\\s*${ID}(?:打上?|加上?|添加)(?:标签[:：]?)?\\s*(.+?)\\s*(?:的?标签)?${END}`,
    ([id, list]) => labels(id, list),
  ],
  [
    `^(?:(?:re)?assign|give|move|route|[把将])\\s*${ID}(?:to (?:the )?|(?:分配|指派|转|分|派)给)\\s*@?(\\S+?)\\s*( team|团队|组)?${END}`,
    ([id, name, ...rest], teams) => {
      const team =
        teams.find((known) => known.toLowerCase() === name.toLowerCase()) ?? (rest.some(Boolean) ? name : undefined);
      return step('update_ticket', team ? { id, team } : { id, assignee: name });
    },
  ],
  [
    `^(?:(?:which|what) (?:tickets|issues) are (?:still )?open|(?:list|show(?: me)?|what are) (?:all |the |our )*(?:open )?(?:tickets|issues)|(?:有哪些|列出)(?:所有)?(?:未关闭|未处理)?的?工单)${END}`,
    () => step('search_tickets', {}),
  ],
  [
    `^(?:(?:is there|are there|do we have|find|search(?: for)?|list|any)(?: already)? (?:an? |any |the )?(?:open |existing |similar )*(?:${NOUN}|duplicates?)(?: already)? ?(?:about|for|on|of|like|mentioning|[:：])|(?:查找|搜索|查一下|有没有)(?:关于)?(?=.*工单))\\s*(.+?)(?:(?:相关)?的?(?:重复)?工单)?${END}`,
    ([text]) => step('search_tickets', { text: text.slice(0, 500) }),
  ],
  [
    `^((?:create|open|file|raise|log|make|add|submit|report) (?:an? |this as an? )?${NOUN}(?: (?:in|on) (?:the )?(?:jira|github|local tracker))?)\\s*(?:(?:for|about)(?: the)?\\b|(?:that|saying|titled|because)\\b)?[:：,\\-–—]?\\s*(.*)`,
    ([order, text]) => ({
      kind: 'file',
      text: unquote(text),
      tracker: trackerIn(order),
      sure: true,
      asIs: true,
      stated: statedIn(order),
    }),
  ],
  [
    String.raw`^((?:在\s*\w+\s*[上里中]?)?(?:创建|新建|提交|建|开|提)(?:一?[个张条])?\s*\w*\s*(?:工单|单子|issue|bug|任务|单))[:：,，]?\s*(.*)`,
    ([order, text]) => ({ kind: 'file', text, tracker: trackerIn(order), sure: true, asIs: true }),
  ],
  [
    String.raw`^(?:[为给就]|针对)(.+?)((?:在\s*\w+\s*[上里中]?)?(?:创建|新建|提交|建|开|提)(?:一?[个张条])?\s*\w*\s*(?:工单|单子|issue|bug|单))${END}`,
    ([text, order]) => ({ kind: 'file', text: text.trim(), tracker: trackerIn(order), sure: true, asIs: true }),
  ],
  [
    `^((?:triage|classify|categori[sz]e|prioriti[sz]e)\\b(?: (?:this|the|a|an|it|following|incoming)\\b)*(?: ${NOUN})?|(?:(?:handle|look at|route|sort) (?:this|the) |(?:here is|here's|we got) an? )?${NOUN}(?=[^:\\n]{0,30}:)[^:\\n]*|(?:a |the )?(?:customer|user|client) (?:says|reports|writes|wrote|complains)(?: that)?|(?:分诊|分类|处理|看看?)(?:一下)?(?:这个|这张|下面的?)?(?:工单|反馈|投诉|问题)?(?=[:：,，\\s])|新?工单(?=[:：])|(?:客户|用户)(?:反馈|投诉|说))(?: please| for me)?\\s*[:：,，\\-–—]?\\s*(.*)`,
    ([order, text]) => ({ kind: 'file', text: unquote(text), tracker: trackerIn(order), sure: true }),
  ],
  [
    String.raw`^([^:：\n]{0,40}(?:\b(?:this|the following) ${NOUN}|\b(?:triage|priority)\b|(?:这个|这张|下面的?)(?:工单|反馈|投诉))[^:：\n]{0,20})[:：](.+)`,
    ([order, text]) => ({ kind: 'file', text: unquote(text), tracker: trackerIn(order), sure: true }),
  ],
  [
    `^(.+?)(?:[,.;] ?(?:please |can you )?(?:triage(?: this| it)?|(?:log|file) (?:this|it))|[，。]请?(?:帮忙)?分诊(?:一下)?)${END}`,
    ([text]) => ({ kind: 'file', text, sure: true }),
  ],
];
const PATTERNS = FORMS.map(([source, read]) => ({ pattern: new RegExp(source, 'is'), read }));

const CHANGE =
  /\b(?:file|open|create|log|raise|triage|assign|label|mark|set|change|comment|reply)\b|建|提交|开.{0,2}单|分诊|分配|标|改|回复/i;
const NAMED_TICKET = /\b[A-Z][A-Z\d]*-\d+\b|(?<=(?:ticket|issue|工单) ?)#\d+/;

/** Reads a plain request in English or Chinese, for when no model is set. A question or a "do not" changes nothing. */
export function readCommand(request: string, teams: string[]): Command {
  const command = readOrder(request, teams);
  const isQuoting = command.kind === 'file' ? command.sure : command.kind === 'step' && 'text' in command.step.input;
  // The words of a ticket or a comment are its writer's, and may ask or deny anything.
  const own = isQuoting ? request.slice(0, Math.max(0, request.search(/[:：]/))) : request;
  // A report may well say that something "does not open".
  const isCalledOff = declines(own.replace(/\b(?:does|did|will|wo|can|could)(?: ?not|n?['’]t)\b/gi, ''), CHANGE);
  if (command.kind === 'forbidden' || !(asksQuestion(own) || isCalledOff)) return command;
  const id = NAMED_TICKET.exec(own)?.[0] ?? (command.kind === 'step' ? command.step.input.id : undefined);
  if (command.kind === 'triage' || (command.kind === 'file' && !id)) return { ...command, lookOnly: true };
  return id ? { kind: 'triage', id, lookOnly: true } : command;
}

function readOrder(request: string, teams: string[]): Command {
  const text = request.trim().replace(POLITE, '').replace(LONG_GAP, '$1');
  for (const { pattern, read } of PATTERNS) {
    const match = pattern.exec(text);
    const command = match && read(match.slice(1) as [string, string], teams);
    if (command?.kind === 'file' && !/[\p{L}\p{N}]/u.test(command.text.replace(ONLY_IDS, '')))
      return { kind: 'unclear' };
    if (command) return command;
  }
  // Words that start with a verb and a ticket's id are an order that was not understood, not a new ticket.
  return new RegExp(`^\\S+ ${ID}`, 'i').test(text) || !text
    ? { kind: 'unclear' }
    : { kind: 'file', text: request.trim(), sure: false };
}
