//! The repos to measure on: sources that npm packages ship, and generated ones. Each is made once.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::sh;

/// `folder/name`, which `fill` gives its files and its package.json, installed and committed.
fn made(folder: &Path, name: &str, fill: impl FnOnce(&Path) -> Result<Value>) -> Result<PathBuf> {
    let repo = folder.join(name);
    if !repo.join(".git").exists() {
        fs::create_dir_all(&repo)?;
        let manifest = fill(&repo)?;
        fs::write(repo.join("package.json"), manifest.to_string())?;
        fs::write(repo.join(".gitignore"), "node_modules\n")?;
        sh(
            &repo,
            "npm install --no-audit --no-fund && git init -q && git add -A && git -c user.name=bench -c user.email=bench@example.invalid commit -qm start",
        )?;
    }
    sh(&repo, "git checkout -q .")?;
    Ok(repo)
}

fn unpack_sources(repo: &Path, package: &str) -> Result<()> {
    sh(repo, &format!("npm pack --silent {package} && tar -xzf *.tgz --strip-components=1 package/src && rm *.tgz"))
}

fn write_tsconfig(folder: &Path, more: Value) -> Result<()> {
    let mut options = json!({"strict": true, "target": "es2022", "module": "nodenext", "types": ["node"], "skipLibCheck": true, "noEmit": true});
    more.as_object().into_iter().flatten().for_each(|(name, value)| options[name] = value.clone());
    Ok(fs::write(folder.join("tsconfig.json"), json!({"compilerOptions": options, "include": ["src"]}).to_string())?)
}

fn manifest(version: &str) -> Value {
    json!({"type": "module", "scripts": {"typecheck": "tsc"}, "devDependencies": {"typescript": version, "@types/node": "26.6.13"}})
}

pub fn zod(folder: &Path, version: &str) -> Result<PathBuf> {
    made(folder, &format!("zod-{version}"), |repo| {
        unpack_sources(repo, "zod@4.7.3")?;
        // Some files need packages that only zod's own repository has.
        sh(
            repo,
            r#"rm -r src/v3/benchmarks; grep -rlE 'from "(esbuild|recheck|ts-morph|@seriousme/|@web-std/|%ENTRY%)' src | xargs rm"#,
        )?;
        let paths = json!({"zod": ["./src/index.ts"], "zod/*": ["./src/*/index.ts", "./src/*.ts"]});
        write_tsconfig(repo, json!({"lib": ["esnext", "dom"], "exactOptionalPropertyTypes": true, "paths": paths}))?;
        fs::write(
            repo.join("vitest.config.js"),
            "export default { resolve: { alias: { zod: `${import.meta.dirname}/src` } } };\n",
        )?;
        let mut manifest = manifest(version);
        (manifest["scripts"]["test"], manifest["devDependencies"]["vitest"]) = (json!("vitest run"), json!("5.1.2"));
        // typescript-eslint does not accept TypeScript 7.
        if version < "7" {
            let own = json!({"files": ["**/*.ts"], "linterOptions": {"noInlineConfig": true}, "rules": {"no-debugger": 2, "no-unsafe-finally": 2, "no-dupe-else-if": 2}});
            fs::write(
                repo.join("eslint.config.js"),
                format!("import ts from \"typescript-eslint\";\nexport default [ts.configs.base, {own}];\n"),
            )?;
            manifest["scripts"]["lint"] = json!("eslint src");
            (manifest["devDependencies"]["eslint"], manifest["devDependencies"]["typescript-eslint"]) =
                (json!("10.17.0"), json!("8.80.0"));
        }
        Ok(manifest)
    })
}

/// Effect 3, for its size: Effect 4 has three times as many lines. It needs fast-check 3.
pub fn effect(folder: &Path, version: &str) -> Result<PathBuf> {
    made(folder, &format!("effect-{version}"), |repo| {
        unpack_sources(repo, "effect@3.22.6")?;
        write_tsconfig(repo, json!({"lib": ["es2022", "dom"], "exactOptionalPropertyTypes": true}))?;
        let mut manifest = manifest(version);
        manifest["dependencies"] = json!({"fast-check": "3.23.2", "@standard-schema/spec": "1.1.0"});
        Ok(manifest)
    })
}

/// A workspace in which each package uses the one before. A single package has 10,000 lines, and each of many 1,000.
pub fn generated(folder: &Path, version: &str, packages: usize) -> Result<PathBuf> {
    made(folder, &format!("generated-{packages}-{version}"), |repo| {
        for package in 0..packages {
            let (dir, files) = (repo.join(format!("packages/p{package}")), if packages == 1 { 200 } else { 20 });
            fs::create_dir_all(dir.join("src"))?;
            write_tsconfig(&dir, json!({"lib": ["es2022", "dom"]}))?;
            let before = package.checked_sub(1).map(|before| format!("p{before}"));
            let uses: serde_json::Map<String, Value> = before.iter().map(|name| (name.clone(), json!("*"))).collect();
            let own = json!({"name": format!("p{package}"), "type": "module", "exports": "./src/m0.ts", "scripts": {"typecheck": "tsc"}, "dependencies": uses});
            fs::write(dir.join("package.json"), own.to_string())?;
            for file in 0..files {
                let from = if file > 0 { Some(format!("./m{}.js", file - 1)) } else { before.clone() };
                let head = from.map_or("const earlier = (n: number): number => n;".into(), |from| {
                    format!("import {{ step as earlier }} from \"{from}\";")
                });
                let part = |part| {
                    format!(
                        "export interface Item{part} {{\n  readonly id: string;\n  readonly sizes: number[];\n}}\nexport function total{part}(items: Item{part}[]): number {{\n  return items.flatMap((item) => item.sizes).reduce((sum, size) => sum + step(size), 0);\n}}\n\n"
                    )
                };
                let step = format!("export function step(n: number): number {{\n  return earlier(n) * {file};\n}}\n");
                fs::write(
                    dir.join(format!("src/m{file}.ts")),
                    format!("{head}\n{step}{}", (0..6).map(part).collect::<String>()),
                )?;
            }
        }
        let mut manifest = manifest(version);
        (manifest["workspaces"], manifest["scripts"]["typecheck"]) =
            (json!(["packages/*"]), json!("npm run typecheck --workspaces"));
        Ok(manifest)
    })
}

pub fn demo(folder: &Path) -> Result<PathBuf> {
    made(folder, "demo", |repo| {
        sh(repo, &format!("cp -R '{}/adapters/typescript/adapter/demo/project/.' .", crate::root().display()))?;
        Ok(serde_json::from_slice(&fs::read(repo.join("package.json"))?)?)
    })
}

/// A copy of `original` that has Stryker too.
pub fn with_stryker(folder: &Path, original: &Path) -> Result<PathBuf> {
    made(folder, &format!("stryker-{}", original.file_name().unwrap_or_default().display()), |repo| {
        sh(repo, &format!("git -C '{}' archive HEAD | tar -x", original.display()))?;
        let mut manifest: Value = serde_json::from_slice(&fs::read(repo.join("package.json"))?)?;
        for part in ["core", "vitest-runner"] {
            manifest["devDependencies"][format!("@stryker-mutator/{part}")] = json!("10.3.0");
        }
        Ok(manifest)
    })
}

/// The node_modules with the tools that the pipelines use, and Codex.
pub fn peer_tools(folder: &Path) -> Result<PathBuf> {
    let tools = json!({"devDependencies": {"typescript": "7.1.2", "oxlint": "1.100.0", "@openai/codex": "0.177.4"}});
    Ok(made(folder, "peers", |_| Ok(tools))?.join("node_modules"))
}
