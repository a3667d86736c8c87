import { BARRED } from './sentences.ts';
import type { Request, Thread } from './thread.ts';

/** Who holds which role today. The config is one. */
export interface Directory {
  people: Readonly<Record<string, { roles: readonly string[]; email?: string | undefined; name?: string | undefined }>>;
  roles?: Readonly<Record<string, { selfApproval?: boolean | undefined }>>;
}

export const rolesOf = ({ people }: Directory, person: string): readonly string[] =>
  Object.hasOwn(people, person) ? (people[person]?.roles ?? []) : [];

export const holdersOf = (directory: Directory, role: string): string[] =>
  Object.keys(directory.people).filter((person) => rolesOf(directory, person).includes(role));

/** "Li, Dana" and "dana  li" are one name. */
const plain = (name: string) =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .split(/[\s,]+/)
    .sort()
    .join('');

/** Other systems know a person by id, address or full name, and in any letter case. */
export function isNamed(directory: Directory, person: string, names: readonly string[] | undefined): boolean {
  if (!names?.length) return false;
  const { email = person, name = person } = directory.people[person] ?? {};
  const own = [person, email, name].map(plain);
  return names.some((given) => own.includes(plain(given)) || own.includes(plain(/<(.+)>/.exec(given)?.[1] ?? '')));
}

export type Eligibility = Pick<Request, 'kind' | 'role' | 'person' | 'escalatedTo' | 'selfApproval' | 'exclude'>;

/** Why `person` may not answer this request today, or nothing if they may. */
export function whyNot(directory: Directory, thread: Thread, request: Eligibility, person: string): string | undefined {
  if (request.person === person && Object.hasOwn(directory.people, person)) return;
  const held = rolesOf(directory, person).filter((role) => role === request.role || request.escalatedTo.includes(role));
  if (held.length === 0) {
    return request.role ? BARRED.wrongRole(request.role) : BARRED.wrongPerson(request.person);
  }
  if (request.kind === 'question') return;
  if (isNamed(directory, person, request.exclude)) return BARRED.excluded;
  const allowed = request.selfApproval ?? held.some((role) => directory.roles?.[role]?.selfApproval);
  if (!allowed && isNamed(directory, person, thread.barred)) return BARRED.ownRequest;
}

/** Everyone who may answer a request today, whether or not they have. */
export const whoMayAnswer = (directory: Directory, thread: Thread, request: Eligibility): string[] =>
  Object.keys(directory.people).filter((person) => !whyNot(directory, thread, request, person));

/** True when too few people may answer for the request ever to be settled. */
export const nobodyCanAnswer = (directory: Directory, thread: Thread, request: Request): boolean =>
  whoMayAnswer(directory, thread, request).length < (request.quorum ?? 1);

/** Who gets a question that names no role: the person who started the thread, else its source's or agent's owner. */
export function askWhom(thread: Thread, owner: string): Pick<Request, 'role' | 'person'> {
  const { kind, id } = thread.requester;
  return kind === 'person' ? { person: id } : { role: thread.source.owner ?? owner };
}
