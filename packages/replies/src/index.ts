export { readOutcome } from './outcome.ts';
export { isHeldBack, readBounce, readMail, readText, wholeText } from './read.ts';
export type * from './reading.ts';
