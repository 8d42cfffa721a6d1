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
          - kind: CallExpression
            child: { key: '^(get|find)' }
            used: { parent: { kind: LogicalExpression, inside: { kind: IfStatement }, text: '^\w+ &&' } }
        has: *tainted
      # The same, with a query that is built in steps.
      - call: "*.{first,getOne,findOne,executeTakeFirst}"
        receiver: { kind: IdentifierReference }
        after: { call: "*.{equalTo,where,andWhere}", arg: { any: { any: [*tainted, { has: *tainted }] } } }
        used: { parent: { kind: UnaryExpression, parent: { kind: IfStatement } } }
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
  - &exec ["child_process#{exec,execSync}"]
  - &runs_shell
    any:
      - call: *exec
      - call: "shelljs#exec"
      - { call: "util#promisify()", child: { is: { arg: { first: { name: *exec } } } } }
  - &quoted { is: { kind: CallExpression, child: { text: '^[\w$.]*(?i:quote|escape)\w*$' } } }
  - &number { is: { call: [Number, parseInt, parseFloat, "Number.parse{Int,Float}"] } }
  - &bare_word { constant: false, not: { any: [*quoted, *number] } }
  - &command_line
    all: [*bare_word]
    not: { is: { kind: [TemplateLiteral, BinaryExpression], not: { child: *bare_word } } }
  - &raw_text
    constant: false
    not: { any: [{ is: { text: '(?i)(^|[^n])(saniti[sz]|escape)|purify|createHTML|\bxss\(' } }, *number] }
  # In a template, each value needs its own escaping.
  - &markup
    any:
      - is: { kind: TemplateLiteral, child: *raw_text }
      - { all: [*raw_text], not: { is: { kind: TemplateLiteral } } }
  - &sql_calls
    - "*.{query,execute,exec,prepare,run,all,raw,unsafe,$queryRawUnsafe,$executeRawUnsafe}"
    - "~{query,execute,db.get}"
  - &sql
    kind: [TemplateLiteral, BinaryExpression]
    text: '(?is)^.\s*(select\s.*\bfrom\s|insert\s+into\s|update\s.*\bset\s|delete\s+from\s)'
  - &from_url
    from:
      any:
        - call: "{URLSearchParams(),URL().searchParams}.get"
          file: &location { name: "{,document.}location.{search,href,hash}" }
        - { call: "decodeURI{,Component}", arg: { first: { from: *location } } }

rules:
  - name: no-sql-from-request
    message: A value from the request is written into this SQL.
    why: The sender can end the value with a quote and add SQL of their own.
    fix: Put a placeholder in the SQL, and pass the value as a parameter.
    code:
      any:
        - { call: *sql_calls, arg: { first: { is: *sql, from: *request } } }
        - call: ["*.{where,orWhere,having,orderBy}Raw", "*.{$query,$execute}RawUnsafe", "drizzle-orm#sql.raw"]
          arg: { first: *tainted }
      not: { any: [{ arg: { first: { is: { has: { key: ^length$ } } } } }, *checked] }
    bad:
      - 'app.get("/users", (req) => db.query(`SELECT * FROM users WHERE name = ''${req.query.name}''`));'
      - |
        export async function POST(request: Request) {
          const { id } = await request.json();
          const text = "DELETE FROM posts WHERE id = " + id;
          await pool.query(text);
        }
      - |
        import { sql as fragment } from "drizzle-orm";
        app.get("/users", (c) => db.select().from(users).orderBy(fragment.raw(c.req.query("sort"))));
      - |
        app.get("/users", (req) => {
          if (user.role !== "admin" || !req.isAuthenticated()) return;
          return db.query(`SELECT * FROM users ORDER BY ${req.query.sort}`);
        });
    good:
      - 'app.get("/users", (req) => db.query("SELECT * FROM users WHERE name = $1", [req.query.name]));'
      - 'app.get("/users", (req) => db.execute(sql`SELECT * FROM users WHERE name = ${req.query.name}`));'
      - 'app.get("/users", (req) => db.query(`SELECT * FROM users LIMIT ${Number(req.query.limit)}`));'
      - |
        app.get("/users", (req) => {
          if (!COLUMNS.includes(req.query.sort)) throw new Error("unknown column");
          return db.query(`SELECT * FROM users ORDER BY ${req.query.sort}`);
        });
      - 'app.get("/users", (req) => sql.raw(req.query.name));'

  - name: no-sql-concatenation
    profile: security
    level: warn
    message: This SQL is put together from values.
    why: If one of them ever comes from outside, it can change what the statement does.
    fix: Put placeholders in the SQL, and pass the values as parameters.
    except: [scripts, migrations]
    code:
      call: *sql_calls
      arg:
        first: { constant: false, is: { all: [*sql, { text: '[=<>]\s*''?(\$\{|["'']\s*\+)|[''%]\$\{' }] } }
      not: { arg: { first: *tainted } }
    bad: "export const find = (name: string) => db.query(`SELECT * FROM users WHERE name = '${name}'`);"
    good:
      - 'export const find = (name: string) => db.query("SELECT * FROM users WHERE name = $1", [name]);'
      - "export const find = (table: Table) => db.query(`SELECT * FROM ${table} WHERE id = ?`, [id]);"

  - name: no-shell-from-request
    message: A value from the request is written into this command line.
    why: The sender can add a `;` and a command of their own.
    fix: Use `execFile` or `spawn` without a shell, and pass the value as an argument by itself.
    code: &shell_from_request
      all: [*runs_shell]
      arg: { first: *tainted }
      not: *checked
    bad:
      - |
        import { exec } from "node:child_process";
        app.get("/log", (req) => exec(`git log ${req.query.ref}`));
      - |
        import { exec as start } from "node:child_process";
        import { promisify } from "node:util";
        const run = promisify(start);
        app.get("/log", (req) => run("git log " + req.query.ref));
    good:
      - |
        import { execFile } from "node:child_process";
        app.get("/log", (req) => execFile("git", ["log", "--end-of-options", req.query.ref]));
      - |
        const exec = (text: string) => text;
        app.get("/log", (req) => exec(`git log ${req.query.ref}`));

  - name: no-path-from-request
    message: A value from the request chooses this file, and nothing confines it to a folder.
    why: With `../` in the value, the sender reaches any file that the server can.
    fix: Resolve the path and check that it stays in the folder, or keep only `path.basename` of the value.
    code:
      any:
        - call: "{fs#,fs#promises.,fs/promises#,fs-extra#}{readFile,writeFile,appendFile,unlink,rm,readdir}{,Sync}"
        - call: "{fs,fs-extra}#create{Read,Write}Stream"
        - { call: "~{res,response}.{sendFile,download}", lacks_option: root, options_at: 1, arguments: { max: 2 } }
      arg: { first: { any: [*tainted, { is: { call: "path#{join,resolve}", arg: { any: *tainted } } }] } }
      not: *checked
    bad:
      - |
        import { readFile } from "node:fs/promises";
        app.get("/files/:name", (req) => readFile(`uploads/${req.params.name}`));
      - |
        import { join as under } from "node:path";
        app.get("/files/:name", (req, res) => res.sendFile(under(UPLOADS, req.params.name)));
    good:
      - |
        import { readFile } from "node:fs/promises";
        import { basename } from "node:path";
        app.get("/files/:name", (req) => readFile(`uploads/${basename(req.params.name)}`));
      - 'app.get("/files/:name", (req, res) => res.sendFile(req.params.name, { root: UPLOADS }));'
      - |
        import path from "node:path";
        app.get("/files/:name", (req, res) => {
          const file = path.resolve(UPLOADS, req.params.name);
          if (file.startsWith(UPLOADS + path.sep)) res.sendFile(file);
        });
      - |
        app.get("/guides/:name", (req, res) => {
          const guide = findGuide(req.params.name);
          if (!guide) return res.sendStatus(404);
          res.sendFile(`${GUIDES}/${req.params.name}.pdf`);
        });
      - |
        app.get("/invoices/:id", async (req, res) => {
          const invoice = await invoices.get(req.params.id);
          if (invoice && invoice.paid) res.sendFile(`${INVOICES}/${req.params.id}.pdf`);
        });
      - |
        const readFile = (name: string) => files.get(name);
        app.get("/files/:name", (req) => readFile(req.params.name));

  - name: no-html-from-request
    message: A value from the request or the page's URL is written into HTML without escaping.
    why: A link with a script in that value runs the script as whoever opens it.
    fix: Escape the value, or set it as `textContent`.
    code:
      any:
        - call: ["~{res,response}{,.status()}.send", "~c.html"]
          arg:
            first: { is: { kind: [TemplateLiteral, BinaryExpression], text: '^.\s*<[!a-zA-Z]' }, from: *request }
          not: *checked
        - { assign: "*.{innerHTML,outerHTML}", value: *from_url }
    bad:
      - 'app.get("/search", (req, res) => res.send(`<h1>${req.query.text}</h1>`));'
      - |
        const query = new URLSearchParams(window.location.search);
        title.innerHTML = `Results for ${query.get("text")}`;
    good:
      - 'app.get("/search", (req, res) => res.send(`<h1>${escapeHtml(req.query.text)}</h1>`));'
      - 'title.textContent = new URLSearchParams(location.search).get("text");'
      - |
        app.get("/teams/:id", async (req, res) => {
          teams.where({ id: req.params.id });
          const team = await teams.first();
          if (!team) return res.sendStatus(404);
          res.send(`<h1>Team ${req.params.id}</h1>`);
        });

  - name: no-disabled-tls-verification
    message: The check of TLS certificates is switched off, whatever the settings.
    why: Anyone on the network path can pose as the server, and read or change the traffic.
    fix: Leave the check on, and trust a private certificate through `ca` or `NODE_EXTRA_CA_CERTS`.
    except:
      [scripts, examples, bench, benchmarks, .claude, .agents, .cursor, "*.config.*", "healthcheck.*", "health-check.*"]
    code:
      any:
        - { kind: ObjectProperty, key: ^rejectUnauthorized$, value: { text: ^false$ } }
        - { assign: "process{.,#}env.NODE_TLS_REJECT_UNAUTHORIZED", value: { text: '^["'']?0["'']?$' } }
      not:
        any:
          - inside: { kind: [IfStatement, ConditionalExpression, LogicalExpression, SwitchCase] }
          - inside: { kind: ObjectExpression, option: { host: { string: '^(localhost|127\.0\.0\.1|::1)$' } } }
          # The file offers it as a choice, or looks at the certificate itself.
          - file: { key: '(?i)insecure|self_?signed|(ignore|skip)_?(ssl|tls|cert)' }
          - file: { key: 'Peer(X509)?Certificate|^(authorized|requestCert)$' }
          # A probe only asks whether the host answers.
          - inside: { kind: function, key: '(^ping|Ping)([A-Z]|$)|[hH]ealth[cC]heck' }
          # The option does nothing in a browser, where this client mostly runs.
          - inside: { call: "socket.io-client#*" }
            not: { file: { import: "{,node:}{fs,fs/promises,http,https,os,child_process,express,fastify}" } }
    bad:
      - "export const agent = new Agent({ rejectUnauthorized: false });"
      - |
        import { env as variables } from "node:process";
        variables.NODE_TLS_REJECT_UNAUTHORIZED = "0";
      - "export const shippingAgent = () => new Agent({ rejectUnauthorized: false });"
      - |
        import express from "express";
        import { io } from "socket.io-client";
        export const upstream = io(HUB, { rejectUnauthorized: false });
    good:
      - 'export const agent = new Agent({ ca: readFileSync("company.pem") });'
      - "export const agent = new Agent(options.trustAll ? { rejectUnauthorized: false } : {});"
      - 'export const pool = new Pool({ host: "127.0.0.1", ssl: { rejectUnauthorized: false } });'
      - "const tls = connect({ host, rejectUnauthorized: false }, () => report(tls.getPeerCertificate()));"
      - 'export const set = (process: Job) => (process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0");'
      - "const tls = connect({ host, rejectUnauthorized: false }, () => report(tls.getPeerX509Certificate()));"
      - "export const pingHost = (host: string) => request({ host, rejectUnauthorized: false });"
      - { .agents/skills/logs/tail.js: "get({ host: STAGING, rejectUnauthorized: false }, print);" }
      - { docker/healthcheck.js: "get({ port: 8443, rejectUnauthorized: false }, () => process.exit(0));" }
      - |
        import { io } from "socket.io-client";
        export const chat = io("/chat", { rejectUnauthorized: false });

  - name: no-math-random-secret
    message: A secret is made with `Math.random`.
    why: Its next results can be worked out from a few earlier ones.
    fix: Use `crypto.randomUUID`, `crypto.randomBytes` or `crypto.randomInt`.
    except: &not_shipped [scripts, examples, "*{seed,demo,fake}*", "*.stories.*"]
    code:
      call: Math.random
      all: [{ not: &in_view { file: { kind: [JSXElement, JSXFragment] } } }]
      any: &makes_secret
        - inside:
            kind: [VariableDeclarator, ObjectProperty]
            key: &secret >-
              (?xi) (password | (api|secret)_?key | (client|jwt|session|webhook)_?secret | ^otp(_?code)?
              | (access|refresh|reset|auth|session|api|csrf|verification|invite)_?token
              | (verification|reset|recovery)_?code)$
            not: { any: [{ value: { kind: [function, ObjectExpression] } }, { has: { async: true } }] }
        - inside: { kind: function, key: '^(generate|gen|make|random)[A-Z]', all: [{ key: *secret }] }
        # A token may also be a lexer's or a lock's.
        - inside: { kind: [VariableDeclarator, function], key: '^(token|secret|generate(Token|Secret|OTP|Otp))$' }
          file: { key: '(?i)password|cookie|email|otp|^auth(oriz|entic)' }
          not: { inside: { kind: function, key: '(^lock|Lock|Lease|Mutex)([A-Z]|$)' } }
      not: &made_up
        any: [{ inside: { key: '(?i)mock|fake|dummy|demo|jitter|delay' } }, { after: { name: "*.getRandomValues" } }]
    bad:
      - "const resetToken = Math.random().toString(36).slice(2);"
      - |
        const { random: draw } = Math;
        export const generateApiKey = () => draw().toString(36);
      - |
        const token = Math.random().toString(36).slice(2);
        sendEmail(user, token);
    good:
      - "const resetToken = crypto.randomUUID();"
      - "const refreshToken = async () => sleep(Math.random() * 1000);"
      - "const token = Math.random(); latest.current = token;"
      - "export function takeLock(email: string) { const token = Math.random(); return owners.add(email, token); }"
      - "export const make = (Math: Source) => ({ resetToken: Math.random() });"
      - "const Share = () => { const password = Math.random().toString(36); return <input value={password} />; };"

  # In a browser, an outsider seldom sees the earlier results.
  - name: no-math-random-secret-in-view
    level: warn
    error_in: [strict, security]
    message: A secret is made with `Math.random`.
    why: Its next results can be worked out from a few earlier ones.
    fix: Use `crypto.randomUUID` or `crypto.getRandomValues`.
    except: *not_shipped
    code: { call: Math.random, all: [*in_view], any: *makes_secret, not: *made_up }
    bad: "const Share = () => { const password = Math.random().toString(36); return <input value={password} />; };"
    good:
      - "const Share = () => { const password = crypto.randomUUID(); return <input value={password} />; };"
      - "const Star = () => <i style={{ left: Math.random() * 100 }} />;"

  - name: no-child-process-exec
    level: warn
    error_in: [strict, security]
    message: A value goes into this command line, and a shell will read it.
    why: A value with a `;` or a `$(…)` in it runs as a command.
    fix: Use `execFile` or `spawn`, and pass each argument by itself.
    except: [scripts, "*.config.*"]
    code:
      all: [*runs_shell]
      arg: { first: *command_line }
      not: *shell_from_request
    bad:
      - |
        import { exec } from "node:child_process";
        export const show = (ref: string) => exec(`git show ${ref}`);
      - |
        import { execSync as run } from "child_process";
        export const show = (ref: string) => run("git show " + ref);
      - |
        const processes = require("child_process");
        const { exec: start } = processes;
        export function show(ref: string) {
          const line = `git show ${ref}`;
          start(line);
        }
      - 'import { execSync } from "node:child_process"; export const run = (line: string) => execSync(line);'
      - 'import cp from "node:child_process"; export const show = (ref) => cp.execSync(["git", "show", ref].join(" "));'
      - |
        import { exec } from "node:child_process";
        import { promisify } from "node:util";
        const run = promisify(exec);
        export const show = (ref: string) => run(`git show ${ref}`);
      - 'import shell from "shelljs"; export const show = (ref: string) => shell.exec(`git show ${ref}`);'
      - 'import { exec } from "node:child_process"; export const copy = (a, b) => exec(`cp ${quote([a])} ${b}`);'
    good:
      - |
        import { execFile } from "node:child_process";
        export const show = (ref: string) => execFile("git", ["show", "--end-of-options", ref]);
      - |
        const exec = (text: string) => text;
        export const show = (ref: string) => exec(`git show ${ref}`);
      - |
        import { execSync } from "node:child_process";
        const flag = "--short";
        execSync(`git rev-parse ${flag} HEAD`);
      - 'import { exec } from "node:child_process"; export const list = (dir) => exec(`ls -- ${quote([dir])}`);'
      - 'import { exec } from "node:child_process"; export const last = (n) => exec(`git log -n ${Number(n)}`);'

  - name: no-eval
    message: "`eval` runs text as code."
    why: Whoever controls the text controls the program.
    fix: Parse the text, as with `JSON.parse`, or look the action up in a table.
    # Sites keep copies of libraries there.
    except: ["**/public/**/*.js"]
    code:
      call: eval
      arg: { first: { constant: false } }
      # This runs in a page that the program drives, not in the program.
      not: { inside: { kind: function, callback_of: { call: "*.{evaluate,evaluateHandle,addInitScript}" } } }
    bad: "export const read = (text: string) => eval(text);"
    good:
      - "export const read = (text: string) => JSON.parse(text);"
      - 'const load = eval("require");'
      - "export const inject = (tab: Page, helpers: string) => tab.evaluate((source) => eval(source), helpers);"
      - { public/editor/loader.js: "self.load = (source) => eval(source);" }

  - name: no-new-func
    profile: [strict, security]
    message: "`Function` runs text as code."
    why: Whoever controls the text controls the program.
    fix: Write the function out, or look the action up in a table.
    oxlint: no-new-func
    mentions: '\bFunction\s*\('
    bad: "export const compute = (formula: string) => new Function(`return ${formula}`)();"
    good: "export const compute = (name: Formula) => formulas[name]();"

  - name: no-spawn-with-shell
    level: warn
    error_in: [strict, security]
    message: This program is started through a shell, with values in its command line.
    why: The arguments are joined without quoting, so a `;` in one starts another command.
    fix: Start the program without a shell, and pass each argument by itself.
    except: [scripts, "*.config.*"]
    code:
      any:
        - call:
            - "child_process#{spawn,execFile}{,Sync}"
            - "execa#{,execa,execaSync,execaCommand,execaCommandSync}"
            - "cross-spawn#{,sync,spawn}"
        - call: "util#promisify()"
          child: { is: { arg: { first: { name: "child_process#execFile" } } } }
      all:
        - any:
            - option: { shell: { not: { is: { text: '^(false|undefined)$' } } } }
              arg: { any: { all: [*command_line], not: { is: { kind: [ObjectExpression, function] } } } }
            # Only the word after `-c` is read by the shell. Later ones are its `$0` and `$1`.
            - arg:
                first: { string: '(^|/)(ba|z|da)?sh$' }
                second:
                  is:
                    kind: ArrayExpression
                    text: '^\[\s*["'']-l?c["'']'
                    child: *command_line
                    not: { text: '^\[\s*["'']-l?c["''],\s*("[^"]*"|''[^'']*''|[A-Z_]+)\s*,' }
    bad:
      - |
        import { spawn } from "node:child_process";
        export const show = (ref: string) => spawn("git", ["show", ref], { shell: true });
      - |
        import { spawnSync as run } from "child_process";
        export const start = (line: string) => run(line, { shell: "bash" });
      - 'import { spawn } from "child_process"; const add = (name) => spawn("npm", ["i", name], { shell: isWindows });'
      - 'import { spawn } from "child_process"; const show = (ref) => spawn("/bin/sh", ["-c", `git show ${ref}`]);'
      - 'import { execaCommand } from "execa"; const show = (ref) => execaCommand(`git show ${ref}`, { shell: true });'
    good:
      - |
        import { spawn } from "node:child_process";
        export const show = (ref: string) => spawn("git", ["show", "--end-of-options", ref]);
      - |
        import { spawn } from "node:child_process";
        spawn("npm", ["test"], { shell: true });
      - "export const start = (spawn: Spawner) => spawn(name, { shell: true });"
      - 'import { spawn } from "child_process"; const add = (name) => spawn("npm", ["i", name], { shell: false });'
      - |
        import { spawn } from "node:child_process";
        export const count = (file: string) => spawn("sh", ["-c", 'sort -- "$1" | uniq -c', "sh", file]);

  - name: no-inner-html-assignment
    level: warn
    error_in: [strict, security]
    message: A value is written to the page as HTML, without being sanitised.
    why: Markup in the value can run a script.
    fix: Set `textContent`, build the elements, or sanitise the value first.
    except: ["**/public/**/*.js"]
    code:
      any:
        # `no-html-from-request` reports what comes from the page's URL.
        - { assign: "*.{innerHTML,outerHTML}", value: { all: [*markup], not: *from_url } }
        - { call: "*.insertAdjacentHTML", arg: { second: *markup } }
        - call: ["{,*.}document.{write,writeln}", "*.{setHTMLUnsafe,createContextualFragment,bypassSecurityTrustHtml}"]
          arg: { first: *markup }
        - { kind: JSXAttribute, key: ^innerHTML$, value: *markup }
    bad:
      - "title.innerHTML = `<b>${user.name}</b>`;"
      - 'list.insertAdjacentHTML("beforeend", comment.body);'
      - 'list.insertAdjacentHTML("beforeend", new URLSearchParams(location.search).get("text"));'
      - "list.innerHTML += `<li>${escapeHtml(user.name)}: ${comment.body}</li>`;"
      - "post.innerHTML = unsanitizedBody;"
      - "popup.document.write(report.html);"
      - "export const Bio = (props: Props) => <p innerHTML={props.html} />;"
    good:
      - "title.textContent = user.name;"
      - 'list.innerHTML = "";'
      - "post.innerHTML = DOMPurify.sanitize(body);"
      - "title.innerHTML = `<b>${escapeHtml(user.name)}</b>`;"

  - name: no-raw-html-in-template
    level: warn
    error_in: [strict, security]
    message: This template puts a value into the page as HTML, without sanitising it.
    why: Markup in the value can run a script.
    fix: Render the value as text, or sanitise it first.
    files: "*.{vue,svelte,astro}"
    example_file: src/Bio.vue
    text:
      matches: '\sv-html="[^"]*"|\{@html\s[^}]*\}|\sset:html=\{[^}]*\}'
      unless: '(?i)[^n](saniti[sz]|escape)|purif'
    bad:
      - '<template><p v-html="bio" /></template>'
      - { src/Bio.svelte: "<p>{@html bio}</p>" }
      - { src/Bio.astro: "<p set:html={bio} />" }
    good:
      - "<template><p>{{ bio }}</p></template>"
      - '<template><p v-html="DOMPurify.sanitize(bio)" /></template>'

  - name: no-auth-token-in-storage
    level: warn
    error_in: [strict, security]
    message: A credential is kept in web storage.
    why: Any script on the page can read it and send it away.
    fix: Have the server keep it in an `httpOnly` cookie.
    code:
      any:
        - call: "{localStorage,sessionStorage}.setItem"
          any:
            - arg:
                first: &credential
                  any:
                    - string: &credential_name '(?i)(token|jwt|password|secret|api[_-]?key)([_-]?(storage_?)?key)?$'
                    - key: *credential_name
                    - is: { kind: TemplateLiteral, text: '(?i)(token|jwt)([-_:.]\$\{[^}]*\})?`$' }
                  not: &harmless { text: '(?i)csrf|xsrf|push|fcm|device|page|(show|has|max)_?(token|password)' }
            - arg:
                first: { not: *harmless }
                second: &holds_credential
                  any:
                    - from: &named_credential { key: *credential_name, not: { any: [*harmless, { constant: true }] } }
                    - is: { call: JSON.stringify, arg: { first: { is: { child: *named_credential } } } }
          # A fixed text is no credential.
          not: { arg: { second: { string: ^ } } }
        - assign: "{localStorage,sessionStorage}.*"
          any: [{ text: '^[^=]*(?i:token|jwt|password|secret|api_?key)["''\]]*\s*=' }, { value: *holds_credential }]
          not: { any: [*harmless, { value: { string: ^ } }] }
        - call: "~use{Local,Session}Storage{,State}"
          arg: { first: *credential }
    bad:
      - 'localStorage.setItem("accessToken", session.token);'
      - |
        const store = window.sessionStorage;
        store.setItem(TOKEN_KEY, token);
      - 'localStorage.setItem("auth", response.data.token);'
      - 'localStorage.setItem("session", JSON.stringify({ user, refreshToken }));'
      - "sessionStorage.setItem(`${tenant}_token`, value);"
      - "localStorage.token = value;"
      - 'window.localStorage["jwt"] = value;'
      - 'const [value, setValue] = useLocalStorage("authToken", "");'
    good:
      - 'localStorage.setItem("theme", theme);'
      - 'export const save = (localStorage: Vault) => localStorage.setItem("token", token);'
      - 'localStorage.setItem("csrf", token); localStorage.setItem("cursor", nextPageToken);'
      - 'localStorage.setItem("token", ""); localStorage.theme = theme;'
      - 'localStorage.setItem("limits", JSON.stringify({ maxTokens, tokenCount }));'

  - name: no-hand-decoded-jwt
    level: warn
    error_in: [strict, security]
    message: This reads a token's claims without checking its signature.
    why: Anyone can write a token with whatever claims they like.
    fix: Read the claims from the result of a JWT library's `verify`.
    code:
      call: [atob, Buffer.from, "buffer#Buffer.from"]
      arg:
        first:
          any:
            - from: &claims
                kind: ComputedMemberExpression
                text: '\[1\]$'
                receiver: { is: &parts { call: "*.split", arg: { first: { string: '^\.$' } } } }
            - is:
                call: "*.{replace,replaceAll}"
                has: { kind: [IdentifierReference, ComputedMemberExpression], from: *claims }
            - { key: '(?i)payload|claims', from: *parts }
      file: { key: '(?i)token|jwt|bearer' }
      inside: { kind: [function, Program], has: { call: JSON.parse } }
      not:
        any:
          - function: { has: { kind: CallExpression, child: { key: '(?i)verify|^createHmac$|^timingSafeEqual$' } } }
          - function: { key: '(?i)expir' }
    bad:
      - 'export const roleOf = (token: string) => JSON.parse(atob(token.split(".")[1])).role;'
      - |
        export function userOf(token: string) {
          const [, payload] = token.split(".");
          return JSON.parse(Buffer.from(payload, "base64url").toString());
        }
      - |
        export function userOf(token: string) {
          const middle = token.split(".")[1];
          return JSON.parse(atob(middle.replace(/-/g, "+").replace(/_/g, "/")));
        }
    good:
      - "export const roleOf = async (token: string) => (await jwtVerify(token, key)).payload.role;"
      - 'export const expiryOf = (token: string) => JSON.parse(atob(token.split(".")[1])).exp;'
      - 'export const headerOf = (token: string) => JSON.parse(atob(token.split(".")[0]));'
      - |
        export function userOf(token: string) {
          const [header, payload, signature] = token.split(".");
          verifySignature(`${header}.${payload}`, signature);
          return JSON.parse(atob(payload));
        }

  - name: no-dynamic-regexp
    profile: security
    message: This regular expression is made from a value that is not escaped.
    why: Special characters in the value change the match, and some patterns take minutes to run.
    fix: Escape the value, or search with `includes`.
    except: [scripts, "*.config.*"]
    code:
      call: RegExp
      arg:
        first:
          constant: false
          not: { from: { any: [{ text: '^[^`]*(?i:escape|quote)|\\\\\$&' }, { key: ^source$ }] } }
    bad:
      - 'export const search = (text: string) => new RegExp(text, "i");'
      - |
        const Pattern = RegExp;
        export const search = (text: string) => new Pattern(`^${text}`);
    good:
      - 'export const search = (text: string) => new RegExp(RegExp.escape(text), "i");'
      - 'export const all = new RegExp(word.source, "g");'
      - "export const search = (RegExp: Maker) => new RegExp(text);"

  - name: no-fast-password-hash
    profile: [strict, security]
    message: A password is hashed with a function that is made to be fast.
    why: With a stolen hash, billions of guesses can be tried each second.
    fix: Use `scrypt`, Argon2 or bcrypt.
    code:
      call: "crypto#createHash().update"
      arg: { first: { from: { key: '(?i)(password|passwd)$' } } }
      not: { file: { kind: Program, text: '(?i)pwned' } }
    bad:
      - |
        import { createHash } from "node:crypto";
        const stored = createHash("sha256").update(password).digest("hex");
      - |
        import { createHash as hasher } from "crypto";
        const stored = hasher("md5").update(salt + user.password).digest("hex");
    good:
      - |
        import { scryptSync } from "node:crypto";
        const stored = scryptSync(password, salt, 64).toString("hex");
      - "export const store = (createHash: Argon) => createHash().update(password);"

  - name: catch-must-handle
    profile: [security, opinionated]
    message: This `catch` drops the error, and does not say why.
    why: A failure, even that of a security check, passes for a normal result.
    fix: Log the error, rethrow it or pass it on, or say in a comment why it does not matter.
    code:
      kind: CatchClause
      not:
        any: [{ used: {} }, { has: { kind: [ThrowStatement, CallExpression, NewExpression] } }, { text: '//|/\*' }]
    bad:
      - "try { await save(order); } catch {}"
      - "const load = () => { try { return read(); } catch (error) { return null; } };"
    good:
      - "try { await save(order); } catch (error) { logger.error(error); }"
      - "try { await unlink(path); } catch { /* It is gone already. */ }"
