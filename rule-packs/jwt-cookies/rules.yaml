shared:
  - &auth
    any:
      - string: '(?i)^(__host-|__secure-)?(session([-_]?(id|token))?|sid|jwt|((auth|access|refresh|id)[-_]?)?token)$'
      - key: '(?i)^(session|auth|jwt|(auth|access|refresh)_?token)_?cookie(_?name)?$'
  # A fixed text is no credential: it clears the cookie.
  - &filled { not: { string: ^ } }
  # SvelteKit's and Koa's setters are left out, since they have safe defaults.
  - &by-name
    call:
      - "~{res,response,reply}{,.status(),.code()}.{cookie,setCookie}"
      - "express#{Response(),*@1}.cookie"
      - "fastify#FastifyReply().{cookie,setCookie}"
      - "next/headers#cookies().set"
      - "next/server#NextResponse*.cookies.set"
    arg: { first: *auth, second: *filled }
    options_at: 2
  - &by-context { call: "{hono/cookie,h3}#setCookie", arg: { second: *auth, third: *filled }, options_at: 3 }
  - &off { is: { text: ^false$ } }

rules:
  - name: auth-cookie-must-be-httponly
    profile: [strict, security]
    message: This cookie holds a credential, and the page's scripts can read it.
    why: Any script that is injected into the page can steal the session.
    fix: "Pass `httpOnly: true`."
    code:
      any:
        - { <<: *by-name, lacks_option: httpOnly }
        - { <<: *by-context, lacks_option: httpOnly }
        - { any: [*by-name, *by-context], option: { httpOnly: *off } }
    bad:
      - 'res.cookie("session", token, { secure: true });'
      - 'import { setCookie as put } from "hono/cookie"; put(c, "refresh_token", token);'
      - 'import { cookies } from "next/headers"; (await cookies()).set("session", id, { httpOnly: false });'
    good:
      - 'res.cookie("session", token, { httpOnly: true, secure: true });'
      - 'res.cookie("session", token, options);'
      - 'res.cookie("csrf_token", token); res.cookie("session", "", { maxAge: 0 });'
      - 'res.cookie("session", "gone", { maxAge: -1 });'
      - 'const setCookie = (...all) => all; setCookie(c, "session", token);'

  - name: auth-cookie-must-be-secure-in-prod
    profile: [strict, security]
    message: This cookie holds a credential, and is also sent over plain HTTP.
    why: Anyone on the network path can read the session.
    fix: "Pass `secure: true`, or a value that is true in production."
    code:
      any:
        - { <<: *by-name, lacks_option: secure }
        - { <<: *by-context, lacks_option: secure }
        - { any: [*by-name, *by-context], option: { secure: *off } }
    bad:
      - 'res.cookie("session", token, { httpOnly: true });'
      - 'import { setCookie as put } from "hono/cookie"; put(c, "session", token, { secure: false });'
    good:
      - 'res.cookie("session", token, { httpOnly: true, secure: isProduction });'
      - 'const setCookie = (...all) => all; setCookie(c, "session", token);'

  - name: auth-cookie-must-set-maxage-or-expires
    profile: [strict, security]
    level: warn
    message: This cookie holds a credential, and has no expiry.
    why: A browser that restores its sessions keeps the cookie without limit.
    fix: Pass `maxAge` or `expires`.
    code:
      any:
        - { <<: *by-name, lacks_option: [maxAge, expires] }
        - { <<: *by-context, lacks_option: [maxAge, expires] }
    bad:
      - 'res.cookie("session", token, { httpOnly: true });'
      - 'import { setCookie as put } from "hono/cookie"; put(c, "session", token);'
    good:
      - 'res.cookie("session", token, { httpOnly: true, maxAge: 3_600_000 });'
      - 'const setCookie = (...all) => all; setCookie(c, "session", token);'

  - name: auth-cookie-must-set-samesite
    profile: [strict, security]
    message: This cookie holds a credential, and is not limited to requests from its own site.
    why: Another site can make the browser send requests as the signed-in user.
    fix: 'Pass `sameSite: "lax"` or `"strict"`.'
    code:
      any:
        - { <<: *by-name, lacks_option: sameSite }
        - { <<: *by-context, lacks_option: sameSite }
        - { any: [*by-name, *by-context], option: { sameSite: { any: [*off, { string: (?i)^none$ }] } } }
    bad:
      - 'res.cookie("session", token, { httpOnly: true });'
      - 'import { setCookie as put } from "hono/cookie"; put(c, "session", token, { sameSite: "None" });'
    good:
      - 'res.cookie("session", token, { httpOnly: true, sameSite: "lax" });'
      - 'const setCookie = (...all) => all; setCookie(c, "session", token);'

  - name: bcrypt-rounds-min
    profile: [strict, security]
    message: This bcrypt cost is below 10.
    why: Each round less halves the work of guessing passwords from a leaked hash.
    fix: Use 10 rounds or more.
    except: ["**/*seed*", "**/*seed*/**"]
    code:
      any:
        - { call: "{bcrypt,bcryptjs,bcrypt-ts}#{hash,hashSync}", arg: { second: &few { number: { min: 1, max: 9 } } } }
        - { call: "{bcrypt,bcryptjs,bcrypt-ts}#{genSalt,genSaltSync}", arg: { first: *few } }
    bad:
      - |
        import bcrypt from "bcrypt";
        export const protect = (password: string) => bcrypt.hash(password, 6);
      - 'import { genSalt as salt } from "bcryptjs"; const ROUNDS = 8; salt(ROUNDS);'
    good:
      - |
        import bcrypt from "bcrypt";
        export const protect = (password: string) => bcrypt.hash(password, 12);
      - 'const bcrypt = { hash: (text, size) => text }; bcrypt.hash(text, 6);'

  - name: jwt-must-verify-not-decode
    level: warn
    error_in: [strict, security]
    message: This token is decoded, and nothing in the function verifies it.
    why: Anyone can write a token with whatever claims they like.
    fix: Read the claims from the result of `verify` or `jwtVerify`. In a browser, use them only for display.
    code:
      call:
        - "{jsonwebtoken,jws,hono/jwt,@tsndr/cloudflare-worker-jwt}#decode"
        - "jose{,/*}#{decodeJwt,UnsecuredJWT.decode}"
        - "jwt-decode#{,jwtDecode}"
        - "@nestjs/jwt#JwtService().decode"
        - "fast-jwt#createDecoder()"
        - "~{app,fastify,server,*.server}.jwt.decode"
        - "~{req,request}.jwtDecode"
      not:
        any:
          - function: { has: &verifies { call: "{,*#,*.}{verify,verifyAsync,jwtVerify,verifyJwt,verifyToken}" } }
          - { not: { function: {} }, file: *verifies }
          # Only the token's expiry or its header is read.
          - parent: &no_claim { kind: StaticMemberExpression, key: ^(exp|iat|header)$ }
          - parent: { kind: VariableDeclarator, child: { kind: ObjectPattern, text: '^\{\s*(exp|header)\s*\}$' } }
          - used: { parent: *no_claim }
            not: { used: { not: { parent: { any: [*no_claim, { kind: [UnaryExpression, LogicalExpression] }] } } } }
    bad:
      - |
        import jwt from "jsonwebtoken";
        export const userOf = (token: string) => jwt.decode(token);
      - 'import { decodeJwt as read } from "jose"; const { sub } = read(token);'
      - 'import { jwtDecode } from "jwt-decode"; export const isAdmin = (token: string) => jwtDecode(token).admin;'
      - 'import decode from "jwt-decode"; const claims = decode(token); if (claims.exp > now) signIn(claims.sub);'
      - 'import { decode } from "hono/jwt"; const { payload } = decode(token);'
      - |
        import jwt from "jsonwebtoken";
        export const check = (token: string) => jwt.verify(token, key);
        export const userOf = (token: string) => jwt.decode(token);
    good:
      - |
        import jwt from "jsonwebtoken";
        export const userOf = (token: string) => jwt.verify(token, key, { algorithms: ["RS256"] });
      - 'import { decodeJwt } from "jose"; const renewAt = decodeJwt(token).exp;'
      - 'import { jwtDecode } from "jwt-decode"; const { exp } = jwtDecode(token);'
      - 'import jwt from "jsonwebtoken"; const claims = jwt.decode(token); const isOld = !claims || claims.exp < now;'
      - |
        import jwt from "jsonwebtoken";
        export const userOf = (token: string) => jwt.verify(token, keys[jwt.decode(token).iss]);
      - 'const jwt = { decode: (text) => text }; jwt.decode(token);'
