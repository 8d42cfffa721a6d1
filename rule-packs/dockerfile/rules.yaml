shared:
  - &files [Dockerfile, Containerfile, "{Dockerfile,Containerfile}[.-]*", "*.{Dockerfile,dockerfile}"]
  - &others "*.{md,mdx,dockerignore,ts,js}"

rules:
  - name: dockerfile-base-image-pinned
    profile: [strict, security]
    message: The base image `{subject}` has no fixed version.
    why: The next build may start from a different system or runtime.
    fix: Give it a tag with a version, or a digest.
    files: *files
    except: *others
    example_file: Dockerfile
    builtin: not-a-stage
    text:
      matches: '(?im)^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*([\w$][^\s]*)(?:[ \t]+AS[ \t]+\S+)?[ \t\r]*$'
      # A version in the tag, a distribution's release by its name, or an image that a build argument chooses.
      unless: |
        (?xi) ^\s*FROM\s+(--\S+\s+)* ( scratch(\s|$) | (\w\S*)?\$ | \S+:[^\s/]*\d[^\s/]*(\s|$)
        | (\S+/)?(debian|ubuntu):(bullseye|bookworm|trixie|focal|jammy|noble) | \S+/distroless/\S*debian\d )
    bad:
      - "FROM node:latest"
      - "FROM --platform=$BUILDPLATFORM node AS build"
      - "FROM node:lts-alpine"
      - "FROM registry.example.com:5000/app"
    good:
      - "FROM node:26-slim"
      - |
        FROM node:26-slim AS base
        FROM base AS build
        FROM scratch
      - |
        ARG VERSION=24
        FROM node:${VERSION}
        FROM debian:bookworm-slim
        FROM gcr.io/distroless/nodejs26-debian13

  - name: dockerfile-no-secrets-in-env-arg
    profile: [strict, security]
    message: "`{subject}` looks like a secret, and is set with `ENV` or `ARG`."
    why: Its value can be read from the image or from its build history.
    fix: Use `RUN --mount=type=secret` in the build, and pass the variable when the container starts.
    files: *files
    except: *others
    example_file: Dockerfile
    text:
      matches: |
        (?xm) ^[\ \t]*(?:ENV|ARG)[\ \t]+ (?:\\\r?\n\s*)? (?:\w+=(?:"[^"\n]*"|[^\s"]*)(?:[\ \t]|\\\r?\n)+)*?
        (\w*(?i:SECRET|PASSWORD|PASSWD|TOKEN|(?:API|ACCESS|PRIVATE|SECRET|ENCRYPTION)_?KEY))
        (?:[=\ \t]\S*|\r?$)
      unless: |
        (?x) (PUBLIC_|PUBLISHABLE_|\bVITE_|\bREACT_APP_)\w*([=\ \t]\S*)?\s*$ | =(""|'')?\s*$
        | [=\ \t]["']?((?i:true|false|test)["']?|[a-zA-Z_-]*(dummy|placeholder|fake|example|changeme)\S*)\s*$
    bad:
      - |
        FROM node:26-slim
        ARG NPM_TOKEN
        RUN npm ci
      - |
        ENV NODE_ENV=production \
            DB_PASSWORD=hunter2
    good:
      - |
        FROM node:26-slim
        RUN --mount=type=secret,id=npm,env=NPM_TOKEN npm ci
      - |
        ENV DB_PASSWORD_FILE=/run/secrets/db
        ENV AUTH_SECRET="build-placeholder"
        ENV API_KEY=""
        ENV AUTH_TOKEN="test"
        ARG NEXT_PUBLIC_MAPS_API_KEY

  - name: dockerfile-non-root-user
    profile: [strict, security]
    message: This Dockerfile does not end with a `USER` other than root.
    why: Whoever breaks into the program is root in its container.
    fix: Add `USER node`, or another user without privileges, to the last stage.
    files: *files
    except: [*others, .devcontainer]
    example_file: Dockerfile
    text:
      matches: '(?ms)\A.*^[ \t]*((?i:FROM))[ \t]+(?:--\S+[ \t]+)*\S+(?:[ \t]+(?i:AS)[ \t]+\S+)?[ \t\r]*$'
      # The last USER is not root, or the image or its entry point drops root by itself.
      file_lacks: |
        (?xm) ^[\ \t]*(?i:USER)[\ \t]+ ([^r0\s]|r[^o]|ro[^o]|roo[^t]|root[^\s:]).* (\n[\ \t]*([^U\s].*|U[^S].*|\r)?)*\z
        | ^FROM\s.*(nonroot|unprivileged|rootless) | \b(gosu|su-exec|setpriv)\b
    bad:
      - |
        FROM node:26-slim
        CMD ["node", "server.js"]
      - |
        FROM node:26-slim
        USER node
        USER root
      - "FROM --platform=linux/amd64 node AS run"
    good:
      - |
        FROM node:26-slim
        USER node
        CMD ["node", "server.js"]
      - "FROM gcr.io/distroless/nodejs26-debian13:nonroot"
