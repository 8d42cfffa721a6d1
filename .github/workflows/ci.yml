name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The end-to-end tests need Linux, so this tries only what differs.
  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - run: cargo test --locked -p forge-sandbox --lib
      - run: cargo build --locked -p forge-cli
      - run: target/debug/forge demo --recorded
      - name: Run Vite, Bun and Nx in the sandbox
        shell: bash
        run: |
          # A folder of the home, which the sandbox hides.
          mkdir -p ~/projects/shop && cd ~/projects/shop
          git init --quiet
          printf '%s\n' node_modules .nx dist .env > .gitignore
          echo VITE_KEY=secret > .env
          echo '<p>Shop</p>' > index.html
          echo '{}' > nx.json
          echo '{"name": "shop", "scripts": {"build": "vite build"}, "nx": {}, "allowScripts": {"bun": true}}' > package.json
          # Bun 1.3 fails if it cannot list the folders above the repo.
          npm install --no-audit --no-fund vite nx bun@1.3
          command='npx bun run build && npx nx build shop && ! grep VITE_KEY .env && touch worked'
          jq --null-input --compact-output --arg command "$command" '
            {forge_recording: 1, model: "a script"},
            {calls: [{name: "shell", arguments: ({$command} | tojson)}]},
            {text: "Done."}' > "$RUNNER_TEMP/recording"
          "$GITHUB_WORKSPACE/target/debug/forge" run Build. --replay "$RUNNER_TEMP/recording" --gate 'test -f worked' 2>&1 |
            tee "$RUNNER_TEMP/log"
          grep 'Sandbox: full' "$RUNNER_TEMP/log"
