import type { Draft, ModelCall } from './events.ts';

/** The call to a model that an event records, if any. A fork's `model` is only a name. */
export const modelCallOf = (event: Draft): ModelCall | undefined =>
  'model' in event && typeof event.model === 'object' ? event.model : undefined;
