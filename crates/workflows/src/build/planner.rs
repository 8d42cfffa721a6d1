//! Turning the description of a product into slices that its adapter accepts.

use forge_agent::{Subagents, closing_argument};
use forge_model::{Model, Reply, ToolSpec};
use forge_seam::{Builder, Product, Slice};
use serde_json::{Value, json};

const TOOL: &str = "propose";

/// `earlier` may have no slices. Those of them that are in `fixed` have been built, and stay as they are.
pub async fn plan(
    subagents: &Subagents,
    model: &dyn Model,
    builder: &dyn Builder,
    earlier: &Product,
    fixed: &[String],
    revision: Option<&str>,
) -> Result<Product, String> {
    let (text, mut slice) = (json!({"type": "string"}), builder.schema());
    let texts = json!({"type": "array", "items": text});
    let mut properties = json!({"id": text, "description": text});
    let own = slice["properties"].take().as_object().cloned().unwrap_or_default();
    properties.as_object_mut().into_iter().for_each(|all| {
        all.extend(own.clone().into_iter().chain(["must", "must_not"].map(|name| (name.into(), texts.clone()))))
    });
    let required: Vec<Value> = ["id", "description"]
        .map(Value::from)
        .into_iter()
        .chain(slice["required"].as_array().cloned().unwrap_or_default())
        .collect();
    let slices = json!({"type": "array", "items": {"type": "object", "properties": properties, "required": required}});
    let parameters = json!({"type": "object", "properties": {"slices": slices}, "required": ["slices"]});
    let tool = ToolSpec { name: TOOL.into(), description: "Hands in the plan.".into(), parameters };

    let mut task = format!("# The application\n{}", earlier.description);
    task.extend((!earlier.slices.is_empty()).then(|| format!("\n\n# The plan so far\n{}", json!(earlier.slices))));
    task.extend(
        (!fixed.is_empty())
            .then(|| format!("\nThese are built and cannot change, so leave them out: {}.", fixed.join(", "))),
    );
    task.extend(revision.map(|revision| format!("\n\n# What the user wants changed\n{revision}")));
    let conclude = |reply: &Reply| {
        let again =
            |why: String| format!("That plan is not accepted:\n{why}\nCall `{TOOL}` again, with the whole plan.");
        let proposed: Vec<Slice> = closing_argument(reply, TOOL, "slices").map_err(again)?;
        let built = earlier.slices.iter().filter(|slice| fixed.contains(&slice.id)).cloned();
        let product = Product {
            slices: built.chain(proposed.into_iter().filter(|slice| !fixed.contains(&slice.id))).collect(),
            ..earlier.clone()
        };
        let slices = builder.ordered(&product).map_err(again)?.into_iter().cloned().collect();
        Ok(Product { slices, ..product })
    };
    subagents
        .run(model, (&format!("{}\n{}", include_str!("planner.md"), builder.guide()), &task), Some(tool), conclude)
        .await
}
