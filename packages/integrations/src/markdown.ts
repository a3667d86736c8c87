export interface Heading {
  level: number;
  text: string;
  underlined: boolean;
  /** Where it starts and ends in the page. */
  index: number;
  end: number;
}

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;

/** A page's headings, written with "#" or underlined. A "#" inside a code block starts a comment, not a section. */
export function headingsIn(page: string): Heading[] {
  const headings: Heading[] = [];
  let fence: string | undefined;
  /** The line before, if an underline would make it a heading. */
  let above: { text: string; index: number } | undefined;
  let isAfterGap = true;
  for (const { 1: line = '', index } of page.matchAll(/(?=[^\ufeff])(.*)(?:\r\n|\s|$)/g)) {
    const [text, end, mark] = [line.trim(), index + line.length, FENCE.exec(line)?.[1]];
    const level = /^ {0,3}(#{1,6})\s/.exec(line)?.[1]?.length;
    const isText = !fence && !mark && !level;
    if (fence) fence = mark === text && mark.startsWith(fence) ? undefined : fence;
    else if (mark) fence = mark;
    else if (level) headings.push({ level, text: text.slice(level).trim(), underlined: false, index, end });
    else if (above && /^(?:={3,}|-{3,})$/.test(text))
      headings.push({ ...above, level: text.startsWith('=') ? 1 : 2, underlined: true, end });
    above = isText && isAfterGap && /^[^\s*>-]/.test(line) ? { text, index } : undefined;
    isAfterGap = !text;
  }
  return headings;
}
