//! The desktop's keychain, such as GNOME Keyring or KWallet.

use std::collections::HashMap;

use secret_service::blocking::{Item, SecretService};
use secret_service::{EncryptionType, Error};

/// Stored keys are found by these, so they are a part of the format.
fn attributes(origin: &str) -> HashMap<&str, &str> {
    HashMap::from([("service", "forge"), ("server", origin)])
}

fn with_service<T>(act: impl FnOnce(&SecretService) -> Result<T, Error>) -> Result<T, String> {
    // The client blocks on a runtime of its own.
    tokio::task::block_in_place(|| act(&SecretService::connect(EncryptionType::Dh)?)).map_err(|error| error.to_string())
}

fn item<'a>(service: &'a SecretService, origin: &str) -> Result<Item<'a>, Error> {
    let found = service.search_items(attributes(origin))?;
    let item = found.unlocked.into_iter().chain(found.locked).next().ok_or(Error::NoResult)?;
    item.unlock().map(|()| item)
}

pub fn store(origin: &str, key: &str) -> Result<(), String> {
    with_service(|service| {
        let collection = service.get_default_collection()?;
        collection.unlock()?;
        collection
            .create_item(&format!("forge: {origin}"), attributes(origin), key.as_bytes(), true, "text/plain")
            .map(drop)
    })
}

pub fn find(origin: &str) -> Result<String, String> {
    with_service(|service| Ok(String::from_utf8_lossy(&item(service, origin)?.get_secret()?).into()))
}

pub fn remove(origin: &str) -> Result<(), String> {
    with_service(|service| item(service, origin)?.delete())
}
