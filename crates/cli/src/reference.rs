//! Writes the reference pages from the parser and the schema, and fails if the saved ones differ.

use clap::{Arg, Command, CommandFactory};
use forge_config::schema;
use serde_json::Value;

use crate::args::Cli;
use crate::describe::commands_below;

const MARK: &str = "<!-- Generated. `UPDATE_DOCS=1 ./test.sh reference` writes it. -->";

fn assert_saved(name: &str, page: &str) {
    let file = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, page).unwrap();
    }
    assert!(std::fs::read_to_string(file).is_ok_and(|saved| saved == page), "{name}: run this with UPDATE_DOCS=1");
}

fn row(cells: &[&str]) -> String {
    format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
}

fn option(arg: &Arg) -> String {
    let mut meaning = arg.get_help().map(|help| format!("{help}.")).unwrap_or_default();
    if arg.get_action().takes_values() {
        let values: Vec<String> = arg.get_possible_values().iter().map(|one| format!("`{}`", one.get_name())).collect();
        meaning.extend((!values.is_empty()).then(|| format!(" One of {}.", values.join(", "))));
        meaning.extend(arg.get_default_values().iter().map(|value| format!(" By default `{}`.", value.display())));
    }
    row(&[
        &format!("`{}{arg}`", arg.get_short().map(|short| format!("-{short}, ")).unwrap_or_default()),
        meaning.trim(),
    ])
}

fn table<'a>(options: impl Iterator<Item = &'a String>) -> String {
    let rows: String = options.map(String::as_str).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

#[test]
fn the_reference_of_commands_is_current() {
    let mut all = Cli::command();
    all.build();
    let options = |command: &Command| -> Vec<String> {
        let is_own = |arg: &&Arg| !arg.is_global_set() && !["help", "version"].contains(&arg.get_id().as_str());
        command.get_arguments().filter(is_own).map(option).collect()
    };
    let (of_a_conversation, of_a_run) = (options(&all), options(all.find_subcommand("run").unwrap()));
    let shared: Vec<&String> = of_a_conversation.iter().filter(|one| of_a_run.contains(one)).collect();
    let mut page = format!(
        "# Commands\n\n{MARK}\n\nEach takes `-C DIR`, to work as if started there.\n{}\n",
        all.get_after_help().unwrap()
    );
    for command in std::iter::once(&all).chain(commands_below(&all)) {
        let (own, name) = (options(command), command.get_bin_name().unwrap_or("forge"));
        let has_shared = shared.iter().all(|one| own.contains(one));
        let more =
            if has_shared { " It takes [the options of a model's work](#options-of-a-models-work)." } else { "" };
        let rest = table(own.iter().filter(|one| !has_shared || !shared.contains(one)));
        page += &format!("\n## `{name}`\n\n{}.{more}\n{rest}", command.get_about().unwrap());
    }
    assert_saved("commands.md", &format!("{page}\n## Options of a model's work\n{}", table(shared.into_iter())));
}

fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    ["anyOf", "oneOf"].into_iter().filter_map(|word| schema[word].as_array()).flatten()
}

fn kinds(schema: &Value) -> Vec<String> {
    let constants: Vec<&Value> = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const")).collect();
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        _ if !constants.is_empty() => {
            constants.iter().filter(|one| !one.is_null()).map(|one| format!("`{one}`")).collect()
        }
        Some("array")
            if choices(&schema["items"]).count() + usize::from(schema["items"].get("enum").is_some()) == 0 =>
        {
            vec!["list".into()]
        }
        Some("array") => vec![format!("list of {}", kinds(&schema["items"]).join(", "))],
        Some("object") => vec!["table".into()],
        Some("null") => Vec::new(),
        Some(kind) => vec![kind.into()],
        None => choices(schema).flat_map(kinds).collect(),
    }
}

fn keys(key: &str, schema: &Value) -> String {
    let below = |name: &str, inner: &Value| {
        let (key, about) = ([key, name].join(".").trim_matches('.').to_owned(), inner["description"].as_str());
        let rest = keys(&key, inner);
        let is_shown = rest.is_empty() || choices(inner).count() > 0 || (about.is_some() && name != "price");
        let about = about.or(schema["description"].as_str().filter(|_| name == "NAME"));
        let own = row(&[&format!("`{key}`"), &kinds(inner).join(", "), about.unwrap_or_default()]);
        if is_shown { own + &rest } else { rest }
    };
    let named = schema["properties"].as_object().into_iter().flatten().map(|(name, inner)| below(name, inner));
    let any = schema.get("additionalProperties").filter(|inner| inner.is_object() && inner["type"] != "string");
    named.chain(any.map(|inner| below("NAME", inner))).chain(choices(schema).map(|one| keys(key, one))).collect()
}

#[test]
fn the_reference_of_keys_and_the_schema_are_current() {
    let head = format!(
        "# Keys\n\n{MARK}\n\nAll that [the settings](settings.md) can hold.\n\n| Key | Value | Meaning |\n|---|---|---|\n"
    );
    assert_saved("keys.md", &(head + &keys("", &schema())));
    assert_saved("forge.schema.json", &format!("{:#}\n", schema()));
}
