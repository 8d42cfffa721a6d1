version: 1
description: Session cookies, JSON Web Tokens and password hashes.
dependencies:
  [jsonwebtoken, jose, jws, jwt-decode, fast-jwt, hono, "@nestjs/jwt", "@fastify/jwt", "@tsndr/cloudflare-worker-jwt",
   "@fastify/cookie", cookie-parser, bcrypt, bcryptjs]
conventions:
  recommended:
    - "Set session and token cookies with `httpOnly: true`, and verify a JWT before trusting its claims."
  strict:
    - Give those cookies `secure`, `sameSite` and an expiry too.
    - Give bcrypt at least 10 rounds.
