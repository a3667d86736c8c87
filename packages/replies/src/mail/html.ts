import { Parser } from 'htmlparser2';
import { fold, tidy } from '../words/fold.ts';

const BLOCKS =
  /^(?:p|div|tr|li|ul|ol|h[1-6]|table|blockquote|pre|hr|section|article|header|footer|center|dd|dt|address)$/;
const PARAGRAPHS = /^(?:table|hr|h[1-6])$/;
const UNREAD = /^(?:style|script|title|xml)$/;
const STRUCK = /^(?:s|strike|del|template)$/;
const QUOTE_NAMES = /yahoo_quoted|history-quote-wrapper|protonmail_quote|zmail_extra|ntes-mailmaster-quote/;
/** Outlook on a phone and Apple Mail are left out: what is typed there often lands in their container. */
const SIGNATURE_NAMES = /(?:^| )(?:gmail_signature|Signature|moz-signature|protonmail_signature_block-user)(?: |$)/;
const UNSEEN =
  /display:none|visibility:(?:hidden|collapse)|line-through|mso-hide:all|(?:^|;)(?:opacity|font-size|max-height):(?:0(?:\.0\d*)?[a-z%]*|1p[xt])(?:;|!|$)|(?:^|;)color:transparent|(?:left|text-indent):-\d{3}/;
const WHITE = /(?:^|;)color:(?:white|#fff(?:fff)?|rgb\(255,255,255\))(?:;|!|$)/;

/** The parser's work for each tag grows with the depth, and no mail client nests this far. */
const DEEPEST = 400;

interface Scope {
  quoted: boolean;
  unseen: boolean;
  unread: boolean;
  preformatted: boolean;
  painted: boolean;
  signature: boolean;
}

export interface HtmlText {
  /** What a reader takes the mail to say. Quoted lines start with ">". */
  seen: string;
  /** The same, with what is hidden or struck through. */
  all: string;
  /** The folded lines that stand wholly in the client's container for a signature. */
  contained: Set<string>;
  /** False if the markup was too deep to read to its end. */
  complete: boolean;
}

const squeeze = (css = ''): string => css.toLowerCase().replace(/\s+/g, '');

/** The classes and ids that the mail's style sheets hide. */
function hiddenNames(html: string): Set<string> {
  const names = new Set<string>();
  for (const rule of html.split('}').slice(0, -1)) {
    const brace = rule.lastIndexOf('{');
    if (brace < 0 || !UNSEEN.test(squeeze(rule.slice(brace + 1)))) continue;
    const selectors = rule.slice(Math.max(0, brace - 200), brace);
    for (const [name] of selectors.matchAll(/(?<=[.#])[\w-]+(?=\s*(?:,|$))/g)) names.add(name);
  }
  return names;
}

class Page {
  readonly lines: string[] = [];
  readonly contained = new Set<string>();
  private line = '';
  private quoted = false;
  private signature = true;

  write(text: string, { quoted, signature }: Scope): void {
    if (this.line === '' && text.trim() === '') return;
    if (this.line === '') this.quoted = quoted;
    this.signature &&= signature && !quoted;
    this.line += text;
  }

  /** Ends the line, if one was begun or `always`. */
  end(always = false): void {
    if (this.line === '' && !always) return;
    this.lines.push((this.line && this.quoted ? '> ' : '') + this.line.trim());
    if (this.line && this.signature) this.contained.add(fold(tidy(this.line)));
    this.line = '';
    this.signature = true;
  }
}

export function htmlText(html: string): HtmlText {
  const [seen, all] = [new Page(), new Page()];
  const hidden = hiddenNames(html);
  const scopes: Scope[] = [];
  let scope: Scope = {
    quoted: false,
    unseen: false,
    unread: false,
    preformatted: false,
    painted: false,
    signature: false,
  };
  let complete = true;
  const end = (always?: boolean) => {
    seen.end(always);
    all.end(always);
  };
  const write = (text: string) => {
    all.write(text, scope);
    if (!scope.unseen) seen.write(text, scope);
  };
  const edge = (tag: string) => {
    if (BLOCKS.test(tag)) end();
    if (PARAGRAPHS.test(tag)) end(true);
    if (tag === 'td' || tag === 'th') write('  ');
  };

  const parser = new Parser({
    onopentag(tag, attributes) {
      if (scopes.push(scope) > DEEPEST) {
        complete = false;
        parser.pause();
      }
      const style = squeeze(attributes.style) + (attributes.color ? `;color:${squeeze(attributes.color)}` : '');
      const names = `${attributes.class ?? ''} ${attributes.id ?? ''}`;
      const painted = scope.painted || style.includes('background') || 'bgcolor' in attributes;
      const hides = STRUCK.test(tag) || 'hidden' in attributes || UNSEEN.test(style) || (WHITE.test(style) && !painted);
      // Gmail's "indent" button makes a blockquote with no border.
      const quotes = (tag === 'blockquote' && !style.includes('40px;border:none')) || tag === 'includetail';
      edge(tag);
      if (tag === 'br') end(true);
      scope = {
        quoted: scope.quoted || quotes || QUOTE_NAMES.test(names),
        unseen: scope.unseen || hides || names.split(/\s/).some((name) => hidden.has(name)),
        unread: scope.unread || UNREAD.test(tag),
        preformatted: scope.preformatted || tag === 'pre' || style.includes('white-space:pre'),
        painted,
        signature: scope.signature || SIGNATURE_NAMES.test(names),
      };
    },
    onclosetag(tag) {
      scope = scopes.pop() ?? scope;
      edge(tag);
    },
    ontext(text) {
      if (scope.unread) return;
      if (!scope.preformatted) return write(text.replace(/[ \t\r\n]+/g, ' '));
      for (const [index, line] of text.split('\n').entries()) {
        if (index > 0) end(true);
        write(line);
      }
    },
  });
  parser.end(html);
  end();
  return { seen: seen.lines.join('\n'), all: all.lines.join('\n'), contained: seen.contained, complete };
}
