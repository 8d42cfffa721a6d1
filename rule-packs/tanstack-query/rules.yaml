rules:
  - name: stable-query-client
    level: warn
    error_in: strict
    message: This provider gets a new `QueryClient` on every render.
    why: Each new client starts with an empty cache, so what was loaded is lost.
    fix: Create it outside the component, or with `useState(() => new QueryClient())`.
    code:
      call: "@tanstack/{react-query,query-core}#QueryClient"
      function: { key: '^[A-Z]', async: false }
      any:
        - &provided { parent: { kind: JSXExpressionContainer, parent: { key: ^client$ } } }
        - { parent: { kind: VariableDeclarator }, used: *provided }
    bad:
      - |
        import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
        export function Providers({ children }: Props) {
          const client = new QueryClient();
          return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
        }
      - |
        import { QueryClient as Client } from "@tanstack/react-query";
        export const App = () => <Provider client={new Client()} />;
    good:
      - |
        import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
        export function Providers({ children }: Props) {
          const [client] = useState(() => new QueryClient());
          return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
        }
      - |
        class QueryClient {}
        export const App = () => <Provider client={new QueryClient()} />;

  - name: query-fn-must-return
    message: This `queryFn` returns nothing.
    why: A query whose data is `undefined` counts as failed.
    fix: Return the data, or `null` if there is none.
    code:
      call: "@tanstack/react-query#{useQuery,useSuspenseQuery,queryOptions}"
      option:
        queryFn:
          kind: function
          child: { kind: FunctionBody, child: { kind: [ExpressionStatement, VariableDeclaration, TryStatement] } }
          not: { any: [{ has: { kind: ReturnStatement } }, { child: { child: { kind: ThrowStatement } } }] }
    bad:
      - |
        import { useQuery } from "@tanstack/react-query";
        export const useUser = () => useQuery({ queryKey: ["user"], queryFn: async () => { await loadUser(); } });
      - |
        import { queryOptions as options } from "@tanstack/react-query";
        export const user = options({ queryKey: ["user"], async queryFn() { await loadUser(); } });
    good:
      - |
        import { useQuery } from "@tanstack/react-query";
        export const useUser = () => useQuery({ queryKey: ["user"], queryFn: () => loadUser() });
      - "export const run = (useQuery: Run) => useQuery({ queryFn: async () => { await loadUser(); } });"

  - name: no-query-result-in-deps
    profile: strict
    message: The whole result of a query or mutation is among these dependencies.
    why: It is a new object on every render, so the hook runs every time, and may loop.
    fix: List only the parts that are used, such as `data` or `mutate`.
    code:
      call: "react#{useEffect,useLayoutEffect,useMemo,useCallback}"
      arg:
        second:
          kind: ArrayExpression
          child: { name: "@tanstack/react-query#use{Query,SuspenseQuery,InfiniteQuery,Mutation}()" }
    bad:
      - |
        import { useMutation } from "@tanstack/react-query";
        import { useEffect } from "react";
        export function useSeen() {
          const seen = useMutation({ mutationFn: markSeen });
          useEffect(() => seen.mutate(), [seen]);
        }
      - |
        import { useQuery as useLoad } from "@tanstack/react-query";
        import React from "react";
        const user = useLoad(options);
        React.useMemo(() => user.data, [user]);
    good:
      - |
        import { useMutation } from "@tanstack/react-query";
        import { useEffect } from "react";
        export function useSeen() {
          const { mutate } = useMutation({ mutationFn: markSeen });
          useEffect(() => mutate(), [mutate]);
        }
      - |
        import { useEffect } from "react";
        import { useQuery } from "./url";
        const query = useQuery();
        useEffect(() => track(query), [query]);

  - name: prefix-query-key-must-use-set-queries-data
    profile: strict
    message: "`{subject}` is only the prefix of a query's key, and is also used as a whole key."
    why: "`setQueryData` and `getQueryData` match exactly, so they miss the entries under the longer keys."
    fix: Use `setQueriesData` or `getQueriesData` with `{ queryKey }`.
    code:
      kind: [VariableDeclarator, ImportSpecifier]
      all:
        - file: &exact { call: "*.{setQueryData,getQueryData}" }
        - used: { parent: *exact }
        - used:
            parent:
              kind: SpreadElement
              parent: { kind: ArrayExpression, text: ',\s*[^\s\]]', parent: { key: ^queryKey$ } }
      not: { any: [{ child: { kind: ObjectPattern } }, { used: { parent: { kind: ObjectProperty, key: ^queryKey$,
        parent: { parent: { call: "~{useQuery,useSuspenseQuery,queryOptions}" } } } } }] }
    bad:
      - |
        const POSTS = ["posts"];
        export const usePosts = (page: number) => useQuery({ queryKey: [...POSTS, page], queryFn });
        export const clear = () => client.setQueryData(POSTS, []);
      - |
        import { POSTS as KEY } from "./keys";
        export const usePosts = (page: number) => useQuery({ queryKey: [...KEY, page] as const, queryFn });
        export const read = () => client.getQueryData(KEY);
    good: |
      const POSTS = ["posts"];
      export const usePosts = (page: number) => useQuery({ queryKey: [...POSTS, page], queryFn });
      export const clear = () => client.setQueriesData({ queryKey: POSTS }, []);
