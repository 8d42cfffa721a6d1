shared:
  # A value that the sender of a request chooses.
  - &request
    any:
      - name:
          - "~{req,request,ctx.request}.{body,query,params}"
          - "~ctx.{query,params}"
          - "{express#Request,fastify#FastifyRequest,next#NextApiRequest}().{body,query,params}"
          - "express#{,Router}().*@0.{body,query,params}"
      - call:
          - "~{req,request}.{json,formData}"
          - "~c.req.{query,param,json,parseBody}"
          - "{,h3#}{getQuery,readBody,getRouterParam}"
      - call: "*.searchParams.get"
        from: { name: "~{req,request,c.req}.{url,nextUrl}" }
  - &tainted { from: *request }
  - &check
    any:
      - any:
          - kind: CallExpression
            child: { key: '^(includes|has|hasOwn|test|match|indexOf|some|(start|end)sWith|is[A-Z].*|(safeP|p)arse)$' }
            not: { call: JSON.parse }
          - { kind: StaticMemberExpression, key: '^(host|hostname|origin)$' }
          - { kind: BinaryExpression, text: '^\S+ in |[!=]==? *["''][^"'']', not: { text: ^typeof } }
          - { kind: SwitchStatement }
          - { kind: CallExpression, child: { key: '(?i)allow|safe|check|assert|verif|ensure' } }
          # A look-up whose result is tested.
          - kind: CallExpression
            used: { inside: { kind: [UnaryExpression, BinaryExpression], parent: { kind: IfStatement } } }
        has: *tainted
      - { kind: CallExpression, child: { key: '(?i)valid' } }
      - { kind: BindingProperty, key: '^(host|hostname|origin)$' }
      - { call: "*.startsWith", receiver: { is: { call: "path#{join,resolve,normalize,relative}" } } }
  # Any sign of a check counts, in the handler or on its route.
  - &checked
    any:
      - after: *check
      - has: *check
      - inside: { kind: function, after: *check, not: { arg: { any: { key: '^(req|request|ctx|c)$' } } } }
      - inside: { kind: [CallExpression, ObjectExpression], option: { schema: {} } }
      - inside:
          kind: CallExpression
          arg: { any: { text: '^[^({]*(?i:valid|celebrate)|^\[?\s*(param|query|body)\(' } }
  # The request chooses how the URL begins, and so its host.
  - &chosen_url
    starts:
      from: *request
      not: { from: { kind: [TemplateLiteral, BinaryExpression], starts: { not: *tainted } } }

rules:
  - name: no-user-controlled-fetch-url
    level: warn
    error_in: [strict, security]
    message: The request chooses the host that the server calls here.
    why: The sender can make the server reach internal services and hand back their answers.
    fix: Fix the origin in the code, or check the URL's host against an allow-list.
    code:
      call:
        - "{fetch,node-fetch#,undici#fetch,undici#request,ofetch#ofetch,$fetch}"
        - "{axios,got,ky}#{,get,head,post,put,patch,delete}"
        - "{http,https}#{get,request}"
      arg: { first: { any: [*chosen_url, { option: { url: *chosen_url } }] } }
      not:
        any:
          # An agent of its own may filter addresses.
          - has: { kind: ObjectProperty, key: '^(agent|https?Agent|dispatcher)$' }
          # Only a caller who knows the server's own secret gets this far.
          - after: { kind: BinaryExpression, text: '[!=]==?.*\benv\.\w*(KEY|SECRET|TOKEN)\b' }
          - *checked
    bad:
      - 'app.get("/preview", (req) => fetch(req.query.url));'
      - |
        import client from "axios";
        export async function GET(request: Request) {
          const { searchParams } = new URL(request.url);
          return client.get(`${searchParams.get("server")}/status`);
        }
    good:
      - 'app.get("/preview", (req) => fetch(`https://api.example.com/pages/${encodeURIComponent(req.query.id)}`));'
      - 'app.get("/preview", (req) => fetch(new URL(`${API}/pages/${req.query.id}`).toString()));'
      - |
        app.get("/preview", (req) => {
          const url = new URL(req.query.url);
          if (HOSTS.has(url.host)) return fetch(url);
        });
      - |
        app.post("/jobs/import", (req, res) => {
          if (req.get("x-worker") !== process.env.WORKER_SECRET) return res.sendStatus(403);
          return fetch(req.body.source);
        });
      - |
        const fetch = (key: string) => cache.get(key);
        app.get("/preview", (req) => fetch(req.query.url));

  - name: no-user-controlled-redirect
    message: The request chooses where this redirect leads.
    why: A link to your site can send its reader on to a forged one.
    fix: Check the target's origin, or look the target up in a list of your own.
    code:
      call: ["*{.,#}redirect", "{,h3#}sendRedirect", "next/navigation#permanentRedirect"]
      arg: { any: { all: [*chosen_url], not: { key: '(?i)status|code' } } }
      not: *checked
    bad:
      - 'app.get("/done", (req, res) => res.redirect(req.query.next ?? "/"));'
      - |
        import { redirect as go } from "react-router";
        export async function action({ request }: Args) {
          const form = await request.formData();
          return go(form.get("next"));
        }
    good:
      - 'app.get("/done", (req, res) => res.redirect(PAGES[req.query.next] ?? "/"));'
      - 'app.get("/done", (req, res) => res.redirect(`/orders/${req.query.id}`));'
      - 'app.get("/done", (req, res) => res.redirect(isLocal(req.query.next) ? req.query.next : "/"));'
      - 'export const GET = (request: Request) => Response.redirect(new URL("/login", request.url));'
      - |
        const redirect = (page: string) => pages.get(page);
        app.get("/done", (req) => redirect(req.query.next));

  - name: no-prototype-polluting-merge
    profile: [strict, security]
    message: Data from the request is merged into an object with whatever keys it has.
    why: The sender can set fields that are not theirs to set, or the prototype through `__proto__`.
    fix: Parse the data with a schema first, or copy the fields that you expect by name.
    code:
      any:
        - call:
            - Object.assign
            - "{lodash,lodash-es}#{merge,mergeWith,defaultsDeep,assign,extend}"
            - "{lodash/merge,lodash.merge,deepmerge,deep-extend,merge-deep}#"
          any: [{ arg: { second: *tainted } }, { arg: { third: *tainted } }]
        - { call: ["{lodash,lodash-es}#{set,setWith}", "lodash{/,.}set#"], arg: { second: *chosen_url } }
      not: *checked
    bad:
      - 'app.patch("/me", (req) => Object.assign(user, req.body));'
      - |
        import { merge as combine } from "lodash";
        app.patch("/settings", (req) => combine(settings, req.body));
    good:
      - 'app.patch("/me", (req) => Object.assign(user, Profile.parse(req.body)));'
      - 'app.patch("/me", (req) => Object.assign(user, { name: req.body.name }));'
      - |
        const merge = (one: Cart, other: Cart) => one.add(other);
        app.patch("/cart", (req) => merge(cart, req.body));

  - name: upload-must-set-limits
    profile: [strict, security]
    level: warn
    message: This upload parser has no limit on the size of a file.
    why: One large upload can fill the server's memory or disk.
    fix: Set `limits.fileSize`.
    code:
      call: "{multer,@koa/multer,busboy,@fastify/busboy,express-fileupload}#"
      lacks_option: limits.fileSize
    bad:
      - |
        import multer from "multer";
        export const upload = multer({ dest: "uploads" });
      - |
        import parser from "express-fileupload";
        app.use(parser());
    good:
      - |
        import multer from "multer";
        export const upload = multer({ dest: "uploads", limits: { fileSize: 5_000_000 } });
      - "export const upload = (multer: Factory) => multer();"

  - name: webhook-must-verify-signature-before-parse
    profile: security
    level: warn
    message: This webhook's body is parsed before its signature is checked.
    why: Anyone can send an event that the handler will believe.
    fix: Read the raw body, verify its signature, and only then parse it.
    files: "*[wW]ebhook*"
    code:
      any:
        - { call: "~{req,request,c.req}.json", arguments: { max: 0 } }
        - { call: JSON.parse, arg: { first: { from: { name: "~{req,request,c.req}.{text(),body,rawBody}" } } } }
      not:
        after:
          kind: CallExpression
          text: '^[^(]*(?i:verif|signature|constructEvent|timingSafeEqual|auth|session|validateRequest|unwrap)'
    example_file: app/api/webhook/route.ts
    bad: |
      export async function POST(request: Request) {
        await handle(await request.json());
      }
    good: |
      export async function POST(request: Request) {
        const body = await request.text();
        verifySignature(body, request.headers.get("x-signature"));
        await handle(JSON.parse(body));
      }
