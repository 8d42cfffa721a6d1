//! Playing a scene on a fixed clock and seed, so that only an input can make two plays differ.

use forge_webapp::{BrowserSession, Failure, Planned};
use serde::Deserialize;
use serde_json::json;

use crate::Mechanic;

const PROBE: &str = include_str!("../helpers/probe.js");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Played {
    is_known: bool,
    is_active: bool,
    is_listed: bool,
    colours: u32,
    frames: Vec<String>,
}

async fn play(
    visit: &BrowserSession,
    scene: &str,
    before: Option<&str>,
    input: Option<&str>,
) -> Result<Played, Failure> {
    visit.open(Some("/")).await?;
    let function =
        PROBE.split_once("export default").map_or(PROBE, |(_, function)| function).trim_end().trim_end_matches(';');
    let source = format!("({function})({})", json!({"scene": scene, "before": before, "input": input}));
    visit.step("evaluate", json!({"source": source}), &format!("play the scene {scene}")).await
}

pub async fn accept(
    visit: &BrowserSession,
    slice: &Planned<'_, Mechanic>,
    earlier: &[Planned<'_, Mechanic>],
) -> Result<(), Failure> {
    let Mechanic { scene, controls, .. } = &slice.parts;
    let idle = play(visit, scene, None, None).await?;
    Failure::unless(idle.is_known && idle.is_listed, "unreachable", || {
        format!("The scene {scene} is not in the game's menu.")
    })?;
    Failure::unless(idle.is_active, "no-boot", || format!("The scene {scene} stops as soon as it has started."))?;
    Failure::unless(idle.colours > 1, "blank", || format!("The scene {scene} draws nothing."))?;
    let in_scene = earlier.iter().map(|other| &other.parts).filter(|other| other.scene == *scene);
    let inputs: Vec<&str> =
        in_scene.flat_map(|other| &other.controls).chain(controls).map(|control| control.input.as_str()).collect();
    for control in controls {
        let input = Some(control.input.as_str());
        let mut responds = play(visit, scene, None, input).await?.frames != idle.frames;
        // It may only work once the game has been started, or once there is room to move.
        for before in inputs.iter().copied().map(Some).filter(|before| *before != input) {
            responds = responds
                || play(visit, scene, before, None).await?.frames != play(visit, scene, before, input).await?.frames;
        }
        Failure::unless(responds, "no-response", || {
            format!("In the scene {scene}, {} ({}) does not change the picture.", control.input, control.action)
        })?;
    }
    visit.screenshot(&slice.slice.id).await;
    visit.expect_a_clean_console().await
}
