import { createClient, type Me, OuterloopError, type PageEnd } from '@outerloop/client';
import { MutationCache, QueryCache, QueryClient, useInfiniteQuery, useMutation, useQuery } from '@tanstack/react-query';
import { createContext, useContext, useEffect, useState } from 'react';
import { worded } from './words/requests.ts';

const POLL_MS = 5_000;
export const BASE = new URL('.', location.href).href;

export const api = createClient({ url: BASE, retries: 0, headers: { 'x-requested-with': 'console' } });

/** The address of a call that the browser makes by itself: a download, or a stream. */
export const apiUrl = (path: string): string => `${BASE}v1${path}`;

export const statusOf = (error: unknown): number => (error instanceof OuterloopError ? error.status : 0);

/** Whichever call finds that the session has ended brings back the sign-in page. */
function onError(error: Error): void {
  if (statusOf(error) !== 401) return;
  queries.setQueryData(['me'], null);
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'me' });
}

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    queries: { refetchInterval: POLL_MS, retry: false, networkMode: 'always' },
    // A yes that was given offline must fail there and then, not go out by itself later.
    mutations: { networkMode: 'always' },
  },
});

/** A change, after which everything on the page is read again. */
export const useChange = <Result, Input = void>(
  change: (input: Input) => Promise<Result>,
  then?: (result: Result) => void,
) =>
  useMutation({
    mutationFn: change,
    onSuccess: (result) => then?.(result),
    onSettled: () => queries.invalidateQueries(),
  });

const PAGE = 50;

/** A list that grows a page at a time. Where the API ran out of time before a page was full, it asks on by itself. */
export function usePages<Item>(
  queryKey: unknown[],
  read: (cursor: string | undefined) => Promise<PageEnd & { items: Item[] }>,
) {
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => read(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    // A search that had to go far is too much work to repeat every few seconds.
    refetchInterval: ({ state }) =>
      (state.data?.pages.filter((page) => page.lookedBackTo).length ?? 0) > 2 ? false : POLL_MS,
  });
  const { error, isFetching, fetchNextPage } = query;
  const pages = query.data?.pages;
  const data = pages?.flatMap((page) => page.items);
  const list = JSON.stringify(queryKey);
  const [asked, setAsked] = useState({ list, count: PAGE });
  const isShort = (data?.length ?? 0) < (asked.list === list ? asked.count : PAGE);
  const lookedBackTo = isShort ? pages?.at(-1)?.lookedBackTo : undefined;
  const next = pages?.at(-1)?.next;
  useEffect(() => {
    if (next && lookedBackTo && !isFetching && !error) fetchNextPage();
  }, [next, lookedBackTo, isFetching, error, fetchNextPage]);

  function showMore() {
    setAsked({ list, count: (data?.length ?? 0) + PAGE });
    fetchNextPage();
  }
  return { data, error, hasMore: query.hasNextPage, isLoadingMore: query.isFetchingNextPage, lookedBackTo, showMore };
}

export const MeContext = createContext<Me | undefined>(undefined);

export function useMe() {
  const me = useContext(MeContext) as Me;
  const isAdmin = me.roles.includes('admin');
  return { ...me, isAdmin, oversees: isAdmin || me.owns.length > 0 };
}

/** `all`: also the retired agents that have no work left. */
export const useAgents = (all?: true) => useQuery({ queryKey: ['agents', all], queryFn: () => api.agents({ all }) });
export const useRequests = () =>
  usePages(['requests'], async (cursor) => {
    const { requests, ...end } = await api.requests({ cursor });
    return { items: requests.map(worded), ...end };
  });
export const useAttention = () =>
  useQuery({ queryKey: ['attention'], queryFn: api.attention, enabled: useMe().oversees, refetchInterval: 10_000 });
export const useRequest = (id: string) =>
  useQuery({ queryKey: ['request', id], queryFn: () => api.request(id).then(worded) });
export const useThread = (id: string) => useQuery({ queryKey: ['thread', id], queryFn: () => api.thread(id) });
