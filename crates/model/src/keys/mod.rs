//! Keys that the user has stored: in the system's keychain, or else in a file that only they can read.

mod command;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "secret_service.rs")]
mod keychain;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use forge_seam::Fault;
use forge_seam::shell::Word;
use serde::{Deserialize, Serialize};

use command::output_of;

const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "in")]
pub enum KeyPlace {
    Keychain,
    File { key: String },
}

/// The file lists every key, so that the keychain is only asked for one that it has.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Keys {
    version: u32,
    /// By the server's origin.
    pub places: BTreeMap<String, KeyPlace>,
    #[serde(skip)]
    file: PathBuf,
}

impl Keys {
    pub fn open(file: &Path) -> Result<Self, Fault> {
        let Ok(about) = std::fs::metadata(file) else {
            return Ok(Self { version: VERSION, file: file.into(), ..Self::default() });
        };
        let name = Word::literal(file.display().to_string()).raw;
        if about.permissions().mode() & 0o077 != 0 {
            return Err(Fault::usage(format!("others can read {name}"), format!("Run `chmod 600 {name}`.")));
        }
        // The parser's own message could quote a key.
        let keys = std::fs::read_to_string(file)
            .ok()
            .and_then(|text| serde_json::from_str::<Self>(text.trim_start_matches('\u{feff}')).ok());
        let unusable =
            || Fault::usage(format!("cannot use {name}"), "Upgrade forge, or delete it and run `forge auth set`.");
        keys.filter(|keys| keys.version <= VERSION).map(|keys| Self { file: file.into(), ..keys }).ok_or_else(unusable)
    }

    pub fn get(&self, origin: &str) -> Result<Option<String>, Fault> {
        let locked = |why| {
            Fault::usage(
                format!("the keychain gave no key for {origin}: {why}"),
                "Unlock it, or run `forge auth set` again.",
            )
        };
        match self.places.get(origin) {
            Some(KeyPlace::Keychain) => keychain::find(origin).map(Some).map_err(locked),
            Some(KeyPlace::File { key }) => Ok(Some(key.clone())),
            None => Ok(None),
        }
    }

    pub fn set(&mut self, origin: &str, key: &str, in_file: bool) -> Result<KeyPlace, Fault> {
        self.remove(origin)?;
        let is_in_keychain =
            !in_file && keychain::store(origin, key).is_ok() && keychain::find(origin).as_deref() == Ok(key);
        let place = if is_in_keychain { KeyPlace::Keychain } else { KeyPlace::File { key: key.into() } };
        self.places.insert(origin.into(), place.clone());
        self.save().map(|()| place)
    }

    /// `None` if there was none. Otherwise, why the keychain may still hold it, if it may.
    pub fn remove(&mut self, origin: &str) -> Result<Option<Result<(), String>>, Fault> {
        let cleared = match self.places.remove(origin) {
            None => return Ok(None),
            Some(KeyPlace::Keychain) => keychain::remove(origin),
            Some(KeyPlace::File { .. }) => Ok(()),
        };
        self.save().map(|()| Some(cleared))
    }

    fn save(&self) -> Result<(), Fault> {
        let unwritable =
            |error| Fault::usage(format!("cannot write {}: {error}", self.file.display()), "Make its folder writable.");
        forge_config::write_private(&self.file, format!("{:#}\n", serde_json::json!(self)).as_bytes())
            .map_err(unwritable)
    }
}

/// Runs the user's `key_command`, which may ask them for a passphrase.
pub fn from_command(line: &str) -> Result<String, Fault> {
    let key = output_of(&duct::cmd!("sh", "-c", line).dir(std::env::home_dir().unwrap_or("/".into())));
    let key = key.and_then(|text| text.lines().next().map(str::to_owned).ok_or("it printed nothing".into()));
    key.map_err(|why| {
        Fault::usage(format!("`model.key_command` gave no key: {why}"), "It must print the key, and exit with 0.")
    })
}
