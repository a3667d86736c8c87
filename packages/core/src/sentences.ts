/**
 * What the runtime and the router say to people in a request. The log holds these in English. The notifier finds them
 * there by this table, and must have a translation for each, so a sentence for a request is written nowhere else.
 */
export const SAY = {
  didThisHappen: (what: string) => `Did this happen? ${what}`,
  outcomeUnknown: 'It was started, and its outcome is not known.',
  workerStopped: 'Its worker stopped before it had a result.',
  mayStillLand: 'It may still land, so check before you retry.',
  changedSinceStart: 'The tool has changed since this was started.',
  couldNotAsk: (error: string) => `The outside system could not be asked: ${error}`,
  nobodyFoundOut: 'Each worker that tried to find out has stopped.',

  howToGoOn: (goal: string) => `How should "${goal}" go on?`,
  setAside: (goal: string) => `"${goal}" was set aside. Should it go on?`,
  stepsFailed: (count: number | string) => `${count} steps in a row have failed.`,
  repeating: (tools: string) => `The agent keeps repeating ${tools}, and learns nothing new.`,
  noDecider: (agent: string) => `"${agent}" has no rule for the next step, and no model is set (OPENAI_MODEL).`,
  lastStep: (tool: string, outcome: string) => `Last step: ${tool}, ${outcome}.`,
  crashed: (count: number | string) => `Its worker stopped ${count} times in a row while working on it.`,

  whichAgent: (goal: string) => `Which agent should take "${goal}"?`,
  modelPickedNone: 'The model picked no agent.',
  likeNoAgent: 'It is not clearly like the examples of an agent that may take it.',
  otherAgents: (names: string) => `You may also name ${names}.`,

  repeats: 'The same action has already run, or may have. This repeats it.',
  notApproved: 'The earlier request was not approved.',
  argumentsChanged: 'The tool has changed, and with it the arguments.',
  pinsChanged: 'What the arguments refer to has changed since the approval.',
  newRule: 'A rule now stands in the way of what was approved.',
  approvalLapsed: 'The earlier approval no longer meets the policy or the roles.',
};

/** The labels of those requests' choices. */
export const LABEL = { tryAgain: 'Try again', stop: 'Stop', noneOfThese: 'None of these' };

/** Why someone may not answer a request. */
export const BARRED = {
  wrongRole: (role: string) => `Only the role "${role}" may answer this.`,
  wrongPerson: (person: string | undefined) => `This is for ${person}.`,
  excluded: 'The policy bars you from deciding this.',
  ownRequest: 'You asked for this, so someone else must decide.',
};

/** Why nobody can answer a request, and what to do. */
export const STUCK = {
  noSuchPerson: (person: string | undefined) => `"${person}" is not among the config's people. Add them, or cancel.`,
  noHolder: (role: string) =>
    `Nobody holds the role "${role}". Give it to someone in the config, or cancel and correct its name.`,
  tooFew: 'Too few people may answer this.',
  belowQuorum: (quorum: number | string, role: string, holders: number | string) =>
    `It needs ${quorum} with the role "${role}", and the config has ${holders}.`,
  ownRequest: 'A requester may not approve.',
  excluded: 'The policy excludes someone who holds the role.',
  addHolders: 'Give the role to more people in the config, or cancel.',
};
