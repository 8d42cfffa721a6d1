//! Running a blueprint's generator: Jinja templates, and a list of steps that is one too.

use std::path::Path;
use std::time::Duration;

use forge_host::{Launcher, Program, in_place};
use forge_seam::RepoPath;
use heck::{ToKebabCase, ToLowerCamelCase, ToPascalCase, ToSnakeCase};
use include_dir::Dir;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Deserialize;
use serde_json::{Value, json};
use tracing::instrument;

pub struct Generator {
    pub folder: &'static Dir<'static>,
    pub slice: Value,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Step {
    Create { create: RepoPath, from: String },
    Insert { insert: String, into: RepoPath, before: String },
    Run { run: Vec<String> },
}

fn words(name: &str) -> String {
    let text = name.to_snake_case().replace('_', " ");
    text.get(..1).unwrap_or_default().to_uppercase() + text.get(1..).unwrap_or_default()
}

impl Generator {
    pub fn render(&self, name: &str) -> Result<String, String> {
        let mut jinja = Environment::new();
        jinja.set_syntax(
            minijinja::syntax::SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .build()
                .map_err(|error| error.to_string())?,
        );
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.set_auto_escape_callback(|_| AutoEscape::None);
        jinja.add_filter("pascal", |name: &str| name.to_pascal_case());
        jinja.add_filter("camel", |name: &str| name.to_lower_camel_case());
        jinja.add_filter("kebab", |name: &str| name.to_kebab_case());
        jinja.add_filter("snake", |name: &str| name.to_snake_case());
        jinja.add_filter("words", words);
        jinja.add_filter("json", |value: minijinja::Value| json!(value).to_string());
        let source =
            self.folder.get_file(name).and_then(|file| file.contents_utf8()).ok_or(format!("there is no {name}"))?;
        let context = minijinja::value::Serde(json!({"slice": self.slice}));
        jinja.render_named_str(name, source, context).map_err(|error| error.to_string())
    }

    fn steps(&self) -> Result<Vec<Step>, String> {
        forge_seam::from_yaml(&self.render("steps.yaml.jinja")?)
    }

    pub fn created(&self) -> Result<Vec<RepoPath>, String> {
        Ok(self
            .steps()?
            .into_iter()
            .filter_map(|step| if let Step::Create { create, .. } = step { Some(create) } else { None })
            .collect())
    }

    #[instrument(name = "generate", level = "debug", skip_all)]
    pub async fn run(&self, root: &Path, launcher: &Launcher) -> Result<(), String> {
        let workspace = in_place(|| forge_host::Workspace::open(root, &forge_seam::Layout::PLAIN, None))
            .map_err(|error| error.to_string())?;
        let write = |path: &RepoPath, before: Option<&str>, after: &str| {
            let path = in_place(|| workspace.resolve(path.as_str())).map_err(|refusal| refusal.to_string())?;
            in_place(|| workspace.swap(&path, before.map(str::as_bytes), Some(after.as_bytes())))
                .map_err(|error| format!("cannot write {path}: {error}"))
        };
        for step in self.steps()? {
            match step {
                Step::Create { create, .. } if in_place(|| create.on_disk(root).exists()) => {
                    return Err(format!("{create} already exists"));
                }
                Step::Create { create, from } => write(&create, None, &self.render(&from)?)?,
                Step::Insert { insert, into, before } => {
                    let text = in_place(|| std::fs::read_to_string(into.on_disk(root))).unwrap_or_default();
                    let marker =
                        text.find(&before).ok_or_else(|| format!("{into} is missing the comment `{before}`"))?;
                    let (head, tail) = text.split_at(text[..marker].rfind('\n').map_or(0, |at| at + 1));
                    write(&into, Some(&text), &format!("{head}{insert}\n{tail}"))?;
                }
                Step::Run { run } => {
                    let done = launcher
                        .run(&Program::new(&run, root), Duration::from_secs(300), 1 << 16)
                        .await
                        .map_err(|error| error.to_string())?;
                    done.succeeded()
                        .then_some(())
                        .ok_or_else(|| format!("`{}` {}: {}", run.join(" "), done.ending, done.output(1000)))?;
                }
            }
        }
        Ok(())
    }
}
