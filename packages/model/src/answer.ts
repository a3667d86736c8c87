import { clip, estimateTokens } from '@outerloop/core';
import type { ModelReply, ModelUsage } from '@outerloop/sdk';
import type { Call, Completion } from './apis.ts';

function parse(text: string | undefined): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(text ?? '') };
  } catch {
    return undefined;
  }
}

/** The JSON in an answer. What a model drafted while thinking is never taken for it, nor one of two alternatives. */
export function jsonIn(text: string): { value: unknown } | undefined {
  const whole = parse(text);
  if (whole) return whole;
  const thinking = /<\/think(?:ing)?>/.exec(text);
  if (!thinking && /^\s*<think/.test(text)) return;
  const rest = thinking ? text.slice(thinking.index + thinking[0].length) : text;
  // A fence opens with a line break, so one that is quoted inside a JSON string is not taken for the answer.
  const opening = /```(?:json)?[ \t\r]*\n/i.exec(rest);
  const fenced = opening ? rest.slice(opening.index + opening[0].length, rest.lastIndexOf('```')) : undefined;
  return parse(rest.slice(rest.indexOf('{'), rest.lastIndexOf('}') + 1)) ?? parse(fenced);
}

/** Where a server counts no tokens they are estimated, so that budgets still hold. */
function usageOf({ target, name, instructions, context }: Call, { model, text, tokens }: Completion): ModelUsage {
  const { cached, cacheWrites } = tokens;
  const inputTokens = tokens.input || estimateTokens(instructions + context);
  const outputTokens = tokens.output || estimateTokens(text);
  const { input = 0, output = 0, cachedInput = input, cacheWrite = input } = target.price ?? {};
  const inputCost =
    inputTokens * input + (cached ?? 0) * (cachedInput - input) + (cacheWrites ?? 0) * (cacheWrite - input);
  const cost = (inputCost + outputTokens * output) / 1e6;
  return { name: target.name ?? model ?? name, inputTokens, cachedTokens: cached || undefined, outputTokens, cost };
}

export function replyTo(call: Call, completion: Completion, restore: (value: unknown) => unknown): ModelReply {
  const usage = usageOf(call, completion);
  const { refusal, cutOff, text } = completion;
  if (refusal) return { status: 'refused', reason: `The model refused: ${clip(refusal, 300)}`, usage };
  if (cutOff) return { status: 'cut_off', reason: 'The answer was cut off at its length limit. Be brief.', usage };
  const found = jsonIn(text);
  if (found) return { status: 'answered', value: restore(found.value), usage };
  return {
    status: 'invalid',
    reason: text.trim() ? 'The answer is not one JSON object.' : 'The answer is empty.',
    usage,
  };
}
