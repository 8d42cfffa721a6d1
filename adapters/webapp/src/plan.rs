//! Reading a plan's slices, and putting them in order.

use forge_seam::{Product, Slice};
use heck::{ToLowerCamelCase, ToPascalCase};
use serde::Deserialize;
use serde_json::Value;

use crate::Blueprint;

const MOST_SLICES: usize = 40;

pub struct Planned<'a, Parts> {
    pub slice: &'a Slice,
    pub parts: Parts,
}

/// A name that is safe in code and in a path: PascalCase, or else camelCase.
pub fn is_name(name: &str, is_pascal: bool) -> bool {
    let usual = if is_pascal { name.to_pascal_case() } else { name.to_lower_camel_case() };
    name.len() <= 40
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
        && name[..1] == usual[..1]
}

/// In the plan's own order, as far as the slices' needs allow.
pub fn read<B: Blueprint>(product: &Product) -> Result<Vec<Planned<'_, B::Parts>>, String> {
    if !(1..=MOST_SLICES).contains(&product.slices.len()) {
        return Err(format!("a plan has 1 to {MOST_SLICES} slices"));
    }
    let mut open: Vec<Planned<B::Parts>> = Vec::new();
    let mut ordered: Vec<Planned<B::Parts>> = Vec::new();
    for slice in &product.slices {
        let (id, parts) = (&slice.id, B::Parts::deserialize(Value::from(slice.parts.clone())));
        if !is_name(id, true) || open.iter().any(|other| other.slice.id.eq_ignore_ascii_case(id)) {
            return Err(format!("the id `{id}` must be in PascalCase, such as OrderItem, and differ from the others"));
        }
        open.push(Planned { slice, parts: parts.map_err(|error| format!("{id}: {error}"))? });
    }
    let mut faults = Vec::new();
    while let Some(first) = open.first() {
        let unmet = |one: &Planned<B::Parts>| {
            B::needs(&one.parts)
                .into_iter()
                .find(|id| ordered.iter().all(|done| done.slice.id != *id))
                .map(str::to_owned)
        };
        let Some(next) = open.iter().position(|one| unmet(one).is_none()) else {
            let need = unmet(first).unwrap_or_default();
            return Err(format!("{} needs `{need}`, which is not a slice or depends on it in turn", first.slice.id));
        };
        let next = open.remove(next);
        faults.extend(B::faults(&next, &ordered).into_iter().map(|fault| format!("{}: {fault}", next.slice.id)));
        ordered.push(next);
    }
    if faults.is_empty() { Ok(ordered) } else { Err(faults.join("\n")) }
}
