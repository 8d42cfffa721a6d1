//! The `phaser` template: a Phaser 4 game whose logic is kept apart from the engine. A slice is a mechanic in a scene.

mod acceptance;

use async_trait::async_trait;
use forge_seam::Slice;
use forge_webapp::{Blueprint, BrowserSession, Failure, Planned, is_name};
use include_dir::{Dir, include_dir};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const NAMED_INPUTS: [&str; 7] = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Space", "Enter", "pointer"];

pub struct Phaser;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mechanic {
    /// In PascalCase
    scene: String,
    #[serde(default)]
    controls: Vec<Control>,
    /// The ids of the slices that it builds on
    #[serde(default)]
    needs: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Control {
    /// In camelCase
    action: String,
    /// ArrowLeft, ArrowRight, ArrowUp, ArrowDown, Space, Enter, KeyA to KeyZ, Digit0 to Digit9, or pointer
    input: String,
}

impl Control {
    fn fault(&self) -> Option<String> {
        let is_one = |prefix: &str, fits: fn(&u8) -> bool| matches!(self.input.strip_prefix(prefix).map(str::as_bytes), Some([last]) if fits(last));
        let is_known = NAMED_INPUTS.contains(&self.input.as_str())
            || is_one("Key", u8::is_ascii_uppercase)
            || is_one("Digit", u8::is_ascii_digit);
        match (is_known, is_name(&self.action, false)) {
            (false, _) => Some(format!(
                "`{}` is no input. There are {}, KeyA to KeyZ and Digit0 to Digit9",
                self.input,
                NAMED_INPUTS.join(", ")
            )),
            (_, false) => Some(format!("the action `{}` must be in camelCase", self.action)),
            _ => None,
        }
    }
}

#[async_trait]
impl Blueprint for Phaser {
    type Parts = Mechanic;

    const NAME: &'static str = "phaser";
    const ABOUT: &'static str = "A 2D game: Phaser 4 with Vite, and logic that is tested apart from the engine";
    const GUIDE: &'static str = include_str!("guide.md");
    const CONVENTIONS: &'static str = "The gate also plays each planned scene in a browser: it must be in the menu, draw, and respond to each of its controls.";
    const TEMPLATE: &'static Dir<'static> = &include_dir!("$CARGO_MANIFEST_DIR/template");
    const GENERATOR: &'static Dir<'static> = &include_dir!("$CARGO_MANIFEST_DIR/generator");
    /// Code that runs before the probe must get the same numbers on every load too.
    const PAGE_SCRIPT: &'static str =
        "{ let seed = 7; Math.random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32; }";

    fn needs(mechanic: &Mechanic) -> Vec<&str> {
        mechanic.needs.iter().map(String::as_str).collect()
    }

    fn faults(slice: &Planned<Mechanic>, earlier: &[Planned<Mechanic>]) -> Vec<String> {
        let Mechanic { scene, controls, .. } = &slice.parts;
        let is_twin =
            earlier.iter().any(|other| other.parts.scene != *scene && other.parts.scene.eq_ignore_ascii_case(scene));
        let is_first = earlier.iter().all(|other| other.parts.scene != *scene);
        let mut faults: Vec<String> = controls.iter().filter_map(Control::fault).collect();
        faults.extend(
            (!is_name(scene, true) || is_twin || scene.eq_ignore_ascii_case("menu"))
                .then(|| "`scene` must be in PascalCase, and not `Menu`".into()),
        );
        faults.extend((is_first && controls.is_empty()).then(|| "the first slice of a scene needs a control".into()));
        faults
    }

    fn context(Planned { slice, parts }: &Planned<Mechanic>, earlier: &[Planned<Mechanic>]) -> Value {
        let is_new_scene = earlier.iter().all(|other| other.parts.scene != parts.scene);
        json!({"id": slice.id, "description": slice.description, "scene": parts.scene, "is_new_scene": is_new_scene, "controls": parts.controls})
    }

    fn needs_a_model(_: &Slice, _: &Mechanic) -> bool {
        true
    }

    fn environment(_: &str) -> Value {
        json!({})
    }

    async fn accept(
        visit: &BrowserSession,
        slice: &Planned<Mechanic>,
        earlier: &[Planned<Mechanic>],
    ) -> Result<(), Failure> {
        acceptance::accept(visit, slice, earlier).await
    }
}
