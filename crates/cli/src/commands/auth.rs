//! `forge auth`.

use std::io::{IsTerminal, Read};

use forge_config::{Home, Settings, variable};
use forge_model::{KeyPlace, Keys, PROVIDERS, origin_of};
use forge_seam::Fault;
use forge_workflows::Exit;

use crate::report;

const LONGEST_KEY: u64 = 16 << 10;

#[derive(clap::Subcommand)]
pub enum AuthCommand {
    /// Store a key, typed or piped in: in the keychain if there is one, else in a private file
    Set {
        /// A provider's name or a URL; the configured server by default
        server: Option<String>,
        /// Use the file even if there is a keychain
        #[arg(long)]
        file: bool,
    },
    /// Show where keys are, but not the keys
    List,
    /// Remove a stored key
    Remove {
        /// A provider's name or a URL; the configured server by default
        server: Option<String>,
    },
}

pub fn auth(home: &Home, command: Option<AuthCommand>) -> Result<Exit, Fault> {
    let mut keys = Keys::open(&home.keys())?;
    let place = |place: &KeyPlace| match place {
        KeyPlace::Keychain => "the keychain".to_owned(),
        KeyPlace::File { .. } => home.keys().display().to_string(),
    };
    let lines = match command.unwrap_or(AuthCommand::List) {
        AuthCommand::Set { server, file } => {
            let origin = origin(server, home)?;
            vec![format!("The key for {origin} is in {}.", place(&keys.set(&origin, &read_key(&origin)?, file)?))]
        }
        AuthCommand::Remove { server } => {
            let origin = origin(server, home)?;
            vec![match keys.remove(&origin)? {
                Some(Ok(())) => format!("Removed the key for {origin}."),
                Some(Err(why)) => {
                    format!("forge no longer uses the key for {origin}, but the keychain may still hold it: {why}")
                }
                None => format!("No key is stored for {origin}."),
            }]
        }
        AuthCommand::List => {
            let variables = PROVIDERS.iter().map(|provider| provider.key_variable).chain([forge_config::KEY_VARIABLE]);
            let model = Settings::of_user(&home.config, &[])?.model;
            let configured = [("api_key", model.api_key), ("key_command", model.key_command)].into_iter();
            let lines =
                (variables.filter(|name| variable(name).is_some()).map(|name| format!("{name}: in the environment")))
                    .chain(configured.filter_map(|(name, value)| {
                        value.map(|_| format!("model.{name}: in {}", home.config.display()))
                    }))
                    .chain(keys.places.iter().map(|(origin, kept)| format!("{origin}: in {}", place(kept))));
            Some(lines.collect::<Vec<_>>())
                .filter(|lines| !lines.is_empty())
                .unwrap_or(vec!["No key. `forge auth set` stores one.".into()])
        }
    };
    report::line(&lines.join("\n"));
    Ok(Exit::Green)
}

fn origin(server: Option<String>, home: &Home) -> Result<String, Fault> {
    let server = server
        .or_else(|| variable("FORGE_BASE_URL"))
        .or(Settings::of_user(&home.config, &[])?.model.base_url)
        .unwrap_or_default();
    let provider = PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(&server));
    let names: Vec<String> = PROVIDERS.iter().map(|provider| provider.name.to_lowercase()).collect();
    let unknown = || Fault::usage("no server is named", format!("Give its URL, or one of {}.", names.join(", ")));
    origin_of(provider.map_or(&server, |provider| provider.base_url)).ok_or_else(unknown)
}

fn read_key(origin: &str) -> Result<String, Fault> {
    let text = if std::io::stdin().is_terminal() {
        let terminal = console::Term::stderr();
        terminal.write_str(&format!("Key for {origin}: ")).and_then(|()| terminal.read_secure_line())
    } else {
        std::io::read_to_string(std::io::stdin().take(LONGEST_KEY))
    };
    let key = text.unwrap_or_default().trim_start_matches('\u{feff}').trim().to_owned();
    let is_key = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
    if is_key { Ok(key) } else { Err(Fault::usage("that is no key", "Type or pipe in the key alone, on one line.")) }
}
