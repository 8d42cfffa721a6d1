//! The `fullstack` template: Bun, Elysia and Drizzle under Vite and React. A slice is an entity with its page.

mod acceptance;
mod entity;

use async_trait::async_trait;
use forge_seam::Slice;
use forge_webapp::{Blueprint, BrowserSession, Failure, Planned};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use entity::{Entity, Kind};

pub struct Fullstack;

#[async_trait]
impl Blueprint for Fullstack {
    type Parts = Entity;

    const NAME: &'static str = "fullstack";
    const ABOUT: &'static str = "A web app: Bun, Elysia, Drizzle and Postgres, with Vite and React";
    const GUIDE: &'static str = include_str!("guide.md");
    const CONVENTIONS: &'static str = "The gate also uses each planned page in a browser, by its `data-testid` attributes and with the examples in .forge/product.yaml.";
    const TEMPLATE: &'static Dir<'static> = &include_dir!("$CARGO_MANIFEST_DIR/template");
    const GENERATOR: &'static Dir<'static> = &include_dir!("$CARGO_MANIFEST_DIR/generator");

    fn needs(entity: &Entity) -> Vec<&str> {
        entity.relations.iter().map(|relation| relation.to.as_str()).collect()
    }

    fn faults(slice: &Planned<Entity>, earlier: &[Planned<Entity>]) -> Vec<String> {
        let mut faults = slice.parts.faults();
        let is_taken = earlier.iter().any(|other| entity::route(other) == entity::route(slice));
        faults.extend(is_taken.then(|| "another slice has the same plural".into()));
        faults
    }

    fn context(planned: &Planned<Entity>, earlier: &[Planned<Entity>]) -> Value {
        let own = |planned: &Planned<Entity>| {
            let Planned { slice, parts: entity } = planned;
            let label = entity
                .fields
                .iter()
                .find(|field| matches!(field.kind, Kind::Text | Kind::Email))
                .map(|field| &field.name);
            json!({"id": slice.id, "plural": entity.plural, "description": slice.description, "label": label, "fields": entity.fields})
        };
        let relation = |relation: &entity::Relation| {
            let target = earlier.iter().find(|other| other.slice.id == relation.to).map(own);
            json!({"name": relation.name, "optional": relation.optional, "target": target})
        };
        let mut context = own(planned);
        context["relations"] = planned.parts.relations.iter().map(relation).collect();
        context
    }

    fn needs_a_model(slice: &Slice, entity: &Entity) -> bool {
        !slice.must.is_empty() || !slice.must_not.is_empty() || entity.screens.len() < entity::Screen::ALL.len()
    }

    fn environment(data_folder: &str) -> Value {
        json!({"DATA_DIR": data_folder, "DATABASE_URL": "", "HOST": "127.0.0.1"})
    }

    async fn accept(
        visit: &BrowserSession,
        slice: &Planned<Entity>,
        earlier: &[Planned<Entity>],
    ) -> Result<(), Failure> {
        acceptance::accept(visit, slice, earlier).await
    }
}
