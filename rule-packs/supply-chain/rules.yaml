rules:
  - name: no-undeclared-dependencies
    level: warn
    error_in: strict
    message: "`{subject}` is installed, but no package.json above this file declares it."
    why: It is there only by way of another package, so an update or a clean install can take it away.
    fix: Add it to the dependencies of this package.
    builtin: undeclared
    code:
      import: "*"
      type_only: false
      not:
        any:
          - import: [".*", "/*", "#*", "*:*"]
          # Frameworks that tell their users to import what they bring along.
          - import: ["{vite,vue,vue-router,h3,ofetch,nitropack,@nuxt/kit}{,/*}", "@docusaurus/*", "@jest/globals"]
          # An optional package is loaded where its absence can be caught.
          - inside: { kind: TryStatement }
    bad:
      - package.json: '{ "dependencies": { "express": "5.1.0" } }'
        node_modules/qs/package.json: '{ "name": "qs" }'
        src/query.ts: 'import { parse } from "qs";'
      - package.json: "{}"
        node_modules/@acme/ui/package.json: '{ "name": "@acme/ui" }'
        src/page.ts: 'const { Button } = require("@acme/ui/button");'
    good:
      - package.json: '{ "dependencies": { "express": "5.1.0", "qs": "6.14.0" } }'
        node_modules/qs/package.json: '{ "name": "qs" }'
        src/query.ts: 'import { parse } from "qs";'
      - package.json: '{ "dependencies": { "nuxt": "4.0.0" } }'
        node_modules/h3/package.json: '{ "name": "h3" }'
        node_modules/vite/package.json: '{ "name": "vite" }'
        server/hello.ts: 'import { createError } from "h3";'
        plugin.ts: 'import { normalizePath } from "vite";'
      - package.json: "{}"
        node_modules/qs/package.json: '{ "name": "qs" }'
        src/query.ts: 'try { require("qs"); } catch {}'

  - name: single-package-manager
    profile: strict
    level: warn
    message: This package has lockfiles from more than one package manager.
    why: They drift apart, so people and CI install different versions.
    fix: Delete the lockfile of the package manager that the project does not use.
    files: package.json
    except: [bench, benchmark, benchmarks, examples, templates]
    builtin: several-lockfiles
    data: {}
    bad: { package.json: "{}", pnpm-lock.yaml: "lockfileVersion: '9.0'", package-lock.json: "{}" }
    good:
      - { package.json: "{}", pnpm-lock.yaml: "lockfileVersion: '9.0'" }
      - { benchmarks/package.json: "{}", benchmarks/bun.lock: "{}", benchmarks/package-lock.json: "{}" }

  - name: lockfile-required
    profile: [strict, security]
    level: warn
    message: This project has no lockfile for its package manager.
    why: Each install may pick other versions than the ones that were tested.
    fix: Install with the project's package manager, and commit its lockfile.
    files: package.json
    builtin: no-lockfile
    data: { with: { at: [dependencies.*, devDependencies.*, optionalDependencies.*, workspaces] } }
    bad:
      - package.json: '{ "dependencies": { "zod": "^4.0.0" } }'
      - package.json: '{ "packageManager": "pnpm@10.0.0", "dependencies": { "zod": "^4.0.0" } }'
        package-lock.json: "{}"
    good:
      - package.json: '{ "dependencies": { "zod": "^4.0.0" } }'
        package-lock.json: '{ "lockfileVersion": 3 }'
      - package.json: '{ "name": "no-dependencies" }'

  - name: no-git-or-tarball-dependencies
    profile: [strict, security]
    level: warn
    message: "`{subject}` comes from a repository or a URL, not from a registry."
    why: What is there can change or vanish, and audits do not cover it.
    fix: Depend on a published version.
    files: package.json
    example_file: package.json
    data:
      at: [dependencies.*, devDependencies.*, optionalDependencies.*]
      matches: '^(git(\+\w+)?:|git@|(github|gitlab|bitbucket|gist|https?):|\w[\w.-]*/[\w.-]+(#.*)?$)'
    bad:
      - '{ "dependencies": { "zod": "github:colinhacks/zod" } }'
      - '{ "dependencies": { "zod": "colinhacks/zod#main" } }'
      - '{ "devDependencies": { "zod": "https://example.com/zod.tgz" } }'
    good:
      - '{ "dependencies": { "zod": "4.0.0" } }'
      - '{ "dependencies": { "a": "workspace:*", "b": "npm:@acme/b@1", "c": "file:../c", "d": "../d" } }'

  - name: package-manager-field-required
    profile: strict
    level: warn
    message: This project does not say which package manager it uses.
    why: Another manager, or another version of it, installs differently and rewrites the lockfile.
    fix: Set `packageManager` to its name and version.
    files: package.json
    except: "*/**/package.json"
    example_file: package.json
    data:
      lacks: [packageManager, devEngines.packageManager]
    bad: '{ "name": "shop" }'
    good:
      - '{ "name": "shop", "packageManager": "pnpm@10.0.0" }'
      - '{ "devEngines": { "packageManager": { "name": "npm" } } }'
      - { package.json: '{ "packageManager": "pnpm@10.0.0" }', packages/ui/package.json: "{}" }

  - name: package-exact-deps
    profile: opinionated
    level: warn
    message: "`{subject}` is given as a range or a tag, not as one version."
    why: An install without the lockfile takes a release that nobody here has tried.
    fix: Write the exact version.
    files: package.json
    example_file: package.json
    data:
      at: [dependencies.*, devDependencies.*, optionalDependencies.*]
      unless: '^[=v]?\d+\.\d+\.\d+([-+][\w.+-]+)?$|[:/]'
    bad: ['{ "dependencies": { "zod": "^4.0.0" } }', '{ "devDependencies": { "vitest": "latest" } }']
    good:
      - '{ "dependencies": { "zod": "4.0.0" } }'
      - '{ "dependencies": { "ui": "workspace:^", "a": "1.0.0-rc.1" }, "peerDependencies": { "react": "^19" } }'

  - name: dependency-overrides-require-comment
    profile: opinionated
    level: warn
    message: These `{subject}` come with no reason.
    why: Nobody can tell when it is safe to remove them.
    fix: Give the reason in a top-level key such as `"//overrides"`.
    files: package.json
    example_file: package.json
    data:
      at: [overrides, resolutions, pnpm.overrides]
      unless: '^\{\}$'
      without:
        at: ["*", pnpm.*, overrides.*, resolutions.*]
        key: '(?i)^//|^[_$]?comments?$|(override|resolution)s?[-_]?(comment|reason|note)'
    bad: '{ "overrides": { "qs": "6.14.0" } }'
    good: |
      {
        "//overrides": "Older versions of qs hang on deeply nested input.",
        "overrides": { "qs": "6.14.0" }
      }

  - name: no-overlapping-libs
    profile: opinionated
    level: warn
    message: These dependencies hold two libraries for one job, such as HTTP, dates, validation or logging.
    why: Both must be shipped, learned and kept up to date.
    fix: Use the one that the project already had, and remove the other.
    files: package.json
    example_file: package.json
    data:
      at: dependencies
      matches: |
        (?x) ("(axios|got|ky|node-fetch|superagent|ofetch)":.*){2}
        | ("(moment|dayjs|date-fns|luxon)":.*){2}
        | ("(zod|yup|joi|valibot|superstruct|arktype)":.*){2}
        | ("(pino|winston|bunyan|log4js)":.*){2}
        | ("(lodash|underscore|ramda|remeda|es-toolkit)":.*){2}
        | ("(clsx|classnames)":.*){2}
        | ("(bcrypt|bcryptjs)":.*){2}
        | ("(swr|@tanstack/react-query)":.*){2}
    bad: '{ "dependencies": { "dayjs": "1.11.13", "moment": "2.30.1" } }'
    good: '{ "dependencies": { "dayjs": "1.11.13", "zod": "4.0.0" } }'
