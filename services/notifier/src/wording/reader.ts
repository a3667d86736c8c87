import { isChinese } from '@outerloop/core';
import type { Config, Language } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import { languageOf } from '../contacts.ts';
import { en, type Wording } from './en.ts';
import { zh } from './zh.ts';

export const WORDING: Record<Language, Wording> = { en, zh };

/** Whom a message is worded for. */
export interface Reader {
  config: Config;
  publicUrl: string;
  /** Absent for an outsider. */
  person: string | undefined;
  language: Language;
  words: Wording;
}

/** An outsider is addressed in the language of `theirText`. */
export function readerFor({ config, settings }: Host, person: string | undefined, theirText = ''): Reader {
  const language = person || !theirText ? languageOf(config, person) : isChinese(theirText) ? 'zh' : 'en';
  return { config, publicUrl: settings.publicUrl, person, language, words: WORDING[language] };
}

export function timeFor({ config, language }: Reader, at: number): string {
  const parts = { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', timeZoneName: 'short' } as const;
  const { timeZone = 'UTC' } = config.notifications;
  return new Date(at).toLocaleString(language === 'zh' ? 'zh-CN' : 'en-GB', { ...parts, timeZone });
}
