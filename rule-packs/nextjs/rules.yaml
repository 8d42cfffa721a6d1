shared:
  - &routes "{app,src/app}/**/{page,layout,template}.{tsx,jsx,ts,js}"
  - &private ["**/_*/**", "**/components/**"]
  - &config "next.config.{js,mjs,cjs,ts,mts}"
  - &client { directive: use client }
  - &action
    kind: function
    async: true
    directive: use server
    any: [{ exported: true }, { child: { kind: FunctionBody, text: '^\{\s*["'']use server' } }]
    has:
      call:
        - "~{db,tx,prisma,ctx.db}.{insert,update,delete,insertInto,updateTable,deleteFrom}"
        - "~{db,tx,prisma,ctx.db}.*.{create,createMany,update,updateMany,upsert,delete,deleteMany}"
        - "~supabase.from().{insert,update,upsert,delete}"
  - &secret
    kind: StaticMemberExpression
    name: "process.env.*"
    key: '(SECRET|SECRET_KEY|PRIVATE_KEY|PASSWORD|SERVICE_ROLE_KEY|(DATABASE|POSTGRES|REDIS)_URL|API_KEY|TOKEN)$'
    not: { key: ^NEXT_PUBLIC_ }

rules:
  - name: await-dynamic-request-apis
    message: This returns a promise, which is used as if it were the value.
    why: Reading the request without waiting is deprecated in Next.js 15, and fails from 16 on.
    fix: Await the call, as in `(await cookies()).get(name)`.
    since: { next: 15 }
    code:
      call: "next/headers#{cookies,headers,draftMode}"
      not: { parent: { kind: AwaitExpression } }
      any:
        - parent: &read { kind: StaticMemberExpression, not: { key: ^(then|catch|finally)$ } }
        - parent: { kind: VariableDeclarator, any: [{ child: { kind: ObjectPattern } }, { used: { parent: *read } }] }
    bad:
      - |
        import { cookies } from "next/headers";
        export const theme = async () => cookies().get("theme");
      - |
        import { headers as read } from "next/headers";
        const all = read();
        export const host = all.get("host");
    good:
      - |
        import { cookies } from "next/headers";
        export const theme = async () => (await cookies()).get("theme");
      - |
        import { cookies, headers } from "next/headers";
        export const both = () => Promise.all([cookies(), headers().then((all) => all.get("host"))]);
      - 'export const theme = (cookies: () => Jar) => cookies().get("theme");'

  - name: client-hooks-require-use-client
    message: This hook needs a client component, and the file has no `"use client"`.
    why: Pages and layouts run on the server unless they say otherwise, so the build fails.
    fix: Move the hook into a component whose file starts with `"use client"`.
    files: *routes
    except: *private
    example_file: app/page.tsx
    code:
      call:
        - "react#use{State,Reducer,Effect,LayoutEffect,Ref,Context,Transition,Optimistic,ActionState}"
        - "next/navigation#use{Router,Pathname,SearchParams,Params,SelectedLayoutSegment,SelectedLayoutSegments}"
      not: *client
    bad:
      - |
        import { usePathname } from "next/navigation";
        export default function Page() { return <p>{usePathname()}</p>; }
      - |
        import { useState as useValue } from "react";
        export default function Page() { return <p>{useValue(0)[0]}</p>; }
    good:
      - |
        "use client";
        import { usePathname } from "next/navigation";
        export default function Page() { return <p>{usePathname()}</p>; }
      - |
        const usePathname = () => "/";
        export default function Page() { return <p>{usePathname()}</p>; }

  - name: error-boundary-require-use-client
    message: This error boundary has no `"use client"`.
    why: An error boundary must be a client component, so the build fails.
    fix: Start the file with `"use client"`.
    files: "{app,src/app}/**/{error,global-error}.{tsx,jsx,js}"
    except: *private
    example_file: app/error.tsx
    code: { kind: ExportDefaultDeclaration, not: *client }
    bad: "export default function Failed() { return <p>Something went wrong.</p>; }"
    good:
      - |
        "use client";
        export default function Failed() { return <p>Something went wrong.</p>; }
      - app/_parts/error.tsx: "export default function Failed() { return <p>Something went wrong.</p>; }"

  - name: no-next-head-in-app
    level: warn
    error_in: strict
    message: "`next/head` does nothing under the app router."
    why: The title and the tags never reach the page.
    fix: Export `metadata` or `generateMetadata`.
    files: *routes
    except: *private
    example_file: app/page.tsx
    code: { import: next/head, type_only: false }
    bad: |
      import Head from "next/head";
      export default function Page() { return <Head><title>Shop</title></Head>; }
    good: |
      export const metadata = { title: "Shop" };
      export default function Page() { return <main />; }

  - name: no-pages-router-data-fetching-in-app
    message: "`{subject}` is not supported under the app router."
    why: The build fails, or the page never gets its data.
    fix: Load the data in an async server component, and list paths with `generateStaticParams`.
    files: *routes
    except: *private
    example_file: app/page.tsx
    code:
      kind: [Function, VariableDeclarator]
      key: ^get(ServerSideProps|StaticProps|StaticPaths|InitialProps)$
      exported: true
    bad: "export const getServerSideProps = async () => ({ props: { posts: await loadPosts() } });"
    good: "export default async function Page() { return <Posts posts={await loadPosts()} />; }"

  - name: no-internal-api-fetch
    message: This server component fetches a route of its own app.
    why: On the server a relative URL has no origin, so `fetch` throws.
    fix: Call the function behind the route directly.
    files: *routes
    except: *private
    example_file: app/page.tsx
    code: { call: fetch, arg: { first: { starts: { string: ^/api\b } } }, not: *client }
    bad:
      - 'export default async function Page() { return <Posts posts={await fetch("/api/posts")} />; }'
      - |
        const get = globalThis.fetch;
        export default async function Page({ id }: Props) { return <Post post={await get(`/api/posts/${id}`)} />; }
    good:
      - "export default async function Page() { return <Posts posts={await loadPosts()} />; }"
      - |
        import { fetch } from "@/lib/backend";
        export default async function Page() { return <Posts posts={await fetch("/api/posts")} />; }

  - name: no-redirect-in-try
    message: This call works by throwing, and the `catch` around it swallows that.
    why: The user is not sent anywhere, and the code goes on as if it had failed.
    fix: Call it after the `try`, or start the `catch` with `unstable_rethrow(error)`.
    code:
      call: "next/navigation#{redirect,permanentRedirect}"
      inside:
        kind: BlockStatement
        parent:
          kind: TryStatement
          not: { text: '\}\s*finally\b' }
          child:
            kind: CatchClause
            not:
              any:
                - has: { any: [{ kind: ThrowStatement }, { call: "next/navigation#*" }] }
                - used: { parent: { kind: CallExpression, not: { call: "~{console,log,logger}.*" } } }
    bad:
      - |
        import { redirect } from "next/navigation";
        export async function submit(post: Post) {
          try { await save(post); redirect("/posts"); } catch { return "Not saved."; }
        }
      - |
        import { redirect as go } from "next/navigation";
        try { go("/posts"); } catch (error) { console.error(error); }
    good:
      - |
        import { redirect } from "next/navigation";
        export async function submit(post: Post) {
          try { await save(post); } catch { return "Not saved."; }
          redirect("/posts");
        }
      - |
        import { redirect } from "next/navigation";
        try { check(); } catch { redirect("/login"); }
        try { redirect("/posts"); } catch (error) { handle(error); }
      - 'export const leave = (redirect: Go) => { try { redirect("/"); } catch { return false; } };'

  - name: no-sensitive-next-public-env
    message: "`{subject}` is named like a secret, and is public."
    why: The value of a `NEXT_PUBLIC_` variable is built into the scripts that every visitor gets.
    fix: Drop the prefix, read the variable only on the server, and replace the secret.
    code:
      kind: StaticMemberExpression
      key: |-
        (?x) ^NEXT_PUBLIC_(\w+_)?
        (SECRET | SECRET_(ACCESS_)?KEY | PRIVATE_KEY | SERVICE_ROLE(_KEY)? | (DB|DATABASE|SMTP|ADMIN)_PASSWORD
        | (OPENAI|ANTHROPIC)_(API_)?KEY)$
    bad:
      - "export const stripe = new Stripe(process.env.NEXT_PUBLIC_STRIPE_SECRET_KEY);"
      - "export const key = env.NEXT_PUBLIC_OPENAI_API_KEY;"
    good:
      - "export const stripe = new Stripe(process.env.STRIPE_SECRET_KEY);"
      - "export const shown = [process.env.NEXT_PUBLIC_MAPS_API_KEY, process.env.NEXT_PUBLIC_DISABLE_PASSWORD];"

  - name: no-secret-props-to-client
    profile: [strict, security]
    level: warn
    message: The prop `{subject}` carries a secret out of a server component.
    why: The props of a client component are sent to the browser.
    fix: Use the secret on the server, and pass only the result.
    files: "{app,src/app}/**"
    example_file: app/page.tsx
    code:
      kind: JSXAttribute
      parent: { text: '^<[A-Z]' }
      any:
        - value: { from: *secret }
        - { key: '(?i)^(secret(Key)?|apiSecret|privateKey|password(Hash)?|refreshToken)$', value: { constant: false } }
      not: *client
    bad:
      - "export default function Page() { return <Chat token={process.env.OPENAI_API_KEY} />; }"
      - |
        const { env: settings } = process;
        export default function Page() { return <Chat token={settings.CHAT_SECRET} />; }
    good:
      - "export default async function Page() { return <Chat answer={await ask(process.env.OPENAI_API_KEY)} />; }"
      - "export default function Page({ process }: Props) { return <Chat token={process.env.CHAT_SECRET} />; }"

  - name: server-action-requires-authz-and-validation
    profile: security
    message: This server action writes without both checking the caller and parsing its input.
    why: Anyone can call a server action, with any arguments.
    fix: Check the session, and parse the arguments with a schema, before the write.
    code:
      all: [*action]
      any:
        - not:
            has:
              kind: CallExpression
              text: '(?i)^[\w.]*(auth|session|user\(|permission|admin|access|guard|protect)'
              not: { call: "~{db,tx,prisma}.*" }
        - arguments: { min: 1 }
          not: { has: { kind: CallExpression, text: '(?i)^[\w.\s]*(parse|parseAsync|validate\w*)\(' } }
    bad: |
      "use server";
      export async function addPost(input: Post) {
        await db.insert(posts).values(input);
      }
    good: |
      "use server";
      export async function addPost(input: unknown) {
        const user = await requireUser();
        await db.insert(posts).values({ ...postSchema.parse(input), author: user.id });
      }

  - name: mutation-should-revalidate-cache
    profile: strict
    level: warn
    message: This server action writes, and revalidates nothing.
    why: Cached pages go on showing the old data.
    fix: Call `revalidatePath` or `revalidateTag` after the write.
    code:
      all: [*action]
      not: { has: { call: ["next/cache#*", "next/navigation#redirect", "~*{revalidate,invalidate}*"] } }
    bad: |
      "use server";
      export async function clearPosts() {
        await db.delete(posts);
      }
    good: |
      "use server";
      import { revalidatePath } from "next/cache";
      export async function clearPosts() {
        await db.delete(posts);
        revalidatePath("/posts");
      }

  - name: server-only-modules-import-server-only
    profile: [strict, security]
    level: warn
    message: This module reads a secret, and does not import `server-only`.
    why: Nothing stops a client component from importing it.
    fix: Start the file with `import "server-only"`.
    files: ["{lib,server,data,services}/**", "src/{lib,server,data,services}/**"]
    except: ["**/{migrate,seed,env}*", "**/scripts/**"]
    example_file: lib/billing.ts
    code:
      kind: Program
      has: *secret
      child: { kind: [ExportDeclaration, ExportDefaultDeclaration, ExportNamedDeclaration] }
      not: { any: [*client, { directive: use server }, { has: { import: [server-only, next/headers] } }] }
    bad: "export const stripe = new Stripe(process.env.STRIPE_SECRET_KEY);"
    good: |
      import "server-only";
      export const stripe = new Stripe(process.env.STRIPE_SECRET_KEY);

  - name: no-html-img-element
    profile: opinionated
    level: warn
    message: This is a plain `img`.
    why: The picture is sent at its full size, whatever the screen.
    fix: Use `Image` from `next/image`.
    oxlint: nextjs/no-img-element
    mentions: '<img\b'
    bad: 'export const Logo = () => <img src="/logo.png" alt="Shop" />;'
    good: |
      import Image from "next/image";
      export const Logo = () => <Image src="/logo.png" alt="Shop" width={80} height={20} />;

  - name: prefer-lazy-use-state-init
    profile: strict
    level: warn
    message: This first value is read from storage on every render.
    why: The read blocks each render, and only the first result is used.
    fix: Pass a function, as in `useState(() => read())`.
    code:
      call: "react#useState"
      arg:
        first:
          not: { kind: function }
          any: [&stored { call: "{localStorage,sessionStorage}.getItem" }, { has: *stored }]
    bad:
      - |
        import { useState } from "react";
        export const useCart = () => useState(JSON.parse(localStorage.getItem("cart") ?? "[]"));
      - |
        import { useState as useValue } from "react";
        export const useTheme = () => useValue(window.localStorage.getItem("theme"));
    good:
      - |
        import { useState } from "react";
        export const useCart = () => useState(() => JSON.parse(localStorage.getItem("cart") ?? "[]"));
      - 'export const theme = (useState: Store) => useState(localStorage.getItem("theme"));'

  - name: next-image-remote-patterns-no-wildcards
    profile: [strict, security]
    message: This lets the image optimizer fetch from any host.
    why: Anyone can have your server download and resize their pictures, at your cost.
    fix: List the hosts that your pictures come from.
    files: *config
    example_file: next.config.ts
    code: { kind: ObjectProperty, key: ^hostname$, value: { string: '^[*.]+(com|net|org|io)?$' } }
    bad: 'export default { images: { remotePatterns: [{ hostname: "**" }] } };'
    good: 'export default { images: { remotePatterns: [{ hostname: "*.example.com" }] } };'

  - name: next-instrumentation-present
    profile: opinionated
    level: warn
    message: This app has no `instrumentation.ts`.
    why: There is no one place where tracing starts and server errors are reported.
    fix: Add an `instrumentation.ts` that exports `register`.
    since: { next: 15 }
    files: *config
    missing: ["/instrumentation.{ts,js}", "src/instrumentation.{ts,js}"]
    bad: [{ next.config.ts: "export default {};" }]
    good: [{ next.config.ts: "export default {};", instrumentation.ts: "export function register() {}" }]

  - name: next-proxy-over-middleware
    profile: strict
    level: warn
    message: The `middleware` file is deprecated since Next.js 16.
    why: Every build warns of it, and a later version may drop it.
    fix: Rename the file and its function to `proxy`, unless it needs the edge runtime.
    since: { next: 16 }
    files: ["/middleware.{ts,js}", "src/middleware.{ts,js}"]
    code: { kind: Program }
    bad: [{ middleware.ts: "export const middleware = (request: Request) => route(request);" }]
    good:
      - proxy.ts: "export const proxy = (request: Request) => route(request);"
      - lib/middleware.ts: "export const middleware = (request: Request) => route(request);"
