//! `cargo xtask dist`: an archive for this machine, and an npm package of every archive in `target/dist`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use duct::cmd;
use serde_json::{Value, json};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DESCRIPTIONS: [(&str, &[&str]); 5] = [
    ("forge.1", &["man"]),
    ("forge.schema.json", &["schema"]),
    ("completions/forge.bash", &["completions", "bash"]),
    ("completions/_forge", &["completions", "zsh"]),
    ("completions/forge.fish", &["completions", "fish"]),
];

/// `--binary FILE` takes the place of a release build. `--no-archive` only packs what other machines have built.
pub fn run(root: &Path, arguments: &[&str]) -> Result<()> {
    let value = |flag| arguments.iter().position(|word| *word == flag).and_then(|at| arguments.get(at + 1));
    let out = std::path::absolute(value("--out").map_or(root.join("target/dist"), PathBuf::from))?;
    fs::create_dir_all(&out)?;
    match value("--binary") {
        Some(binary) => archive(root, binary.as_ref(), &out)?,
        None if arguments.contains(&"--no-archive") => {}
        None => {
            cmd!(env!("CARGO"), "build", "--profile", "archive", "--locked").dir(root).run()?;
            archive(root, &root.join("target/archive/forge"), &out)?;
        }
    }
    npm_package(root, &out)?;
    let sums = cmd!("sh", "-c", "shasum -a 256 *.tar.gz *.tgz").dir(&out).read()?;
    fs::write(out.join("SHA256SUMS"), format!("{sums}\n"))?;
    println!("{}:\n{sums}", out.display());
    Ok(())
}

/// Named as `uname` names the machine, which is all that the installer and the npm launcher know of it.
fn archive(root: &Path, binary: &Path, out: &Path) -> Result<()> {
    let (stage, name) = (tempfile::tempdir()?, format!("forge-{}", cmd!("uname", "-sm").read()?.replace(' ', "-")));
    let folder = stage.path().join(&name);
    fs::create_dir_all(folder.join("completions"))?;
    fs::copy(binary, folder.join("forge")).with_context(|| format!("copying {}", binary.display()))?;
    fs::copy(root.join("LICENSE"), folder.join("LICENSE"))?;
    for (file, arguments) in DESCRIPTIONS {
        cmd(folder.join("forge"), arguments).stdout_path(folder.join(file)).run()?;
    }
    cmd!("tar", "-czf", out.join(format!("{name}.tar.gz")), &name).dir(stage.path()).run()?;
    Ok(())
}

fn npm_package(root: &Path, out: &Path) -> Result<()> {
    let stage = tempfile::tempdir()?;
    let files = fs::read_dir(out)?.flatten().map(|entry| entry.path());
    let archives: Vec<PathBuf> = files.filter(|file| file.to_string_lossy().ends_with(".tar.gz")).collect();
    ensure!(!archives.is_empty(), "{} holds no archive", out.display());
    for archive in archives {
        cmd!("tar", "-xzf", archive).dir(stage.path()).run()?;
    }
    for file in
        ["LICENSE", "README.md", "docs/forge.schema.json", "packaging/npm/launch.sh"].map(|name| root.join(name))
    {
        fs::copy(&file, stage.path().join(file.file_name().context("a file")?))?;
    }
    let mut manifest: Value = serde_json::from_slice(&fs::read(root.join("packaging/npm/package.json"))?)?;
    manifest["version"] = json!(VERSION);
    fs::write(stage.path().join("package.json"), format!("{manifest:#}\n"))?;
    cmd!("npm", "pack", "--silent", "--pack-destination", out).dir(stage.path()).stdout_null().run()?;
    Ok(())
}
