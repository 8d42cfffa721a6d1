//! The settings as a JSON Schema, for editors and for the reference.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::{REPLACEABLE, Settings};

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
pub(super) enum Either<Short, Long> {
    Short(Short),
    Long(Long),
}

pub(super) fn checks(_: &mut SchemaGenerator) -> Schema {
    let commands = REPLACEABLE.map(|check| {
        (check.to_string(), json!({"type": "string", "description": format!("The command for the `{check}` check.")}))
    });
    let all: Map<_, _> = commands
        .into_iter()
        .chain([("acceptance".into(), json!({"enum": [""], "description": "It can only be switched off."}))])
        .collect();
    json_schema!({"type": "object", "properties": all, "additionalProperties": false})
}

/// In draft 7, which the TOML language servers know best.
pub fn schema() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<Settings>();
    schema.insert("title".into(), "forge.toml and config.toml".into());
    schema.to_value()
}
