//! The `navigate` tool.

use forge_host::clip;
use forge_seam::{Aspect, Location, Symbol};

use super::{ReadTools, Seen, ToolOutput};

impl ReadTools {
    pub(crate) fn symbol(&self, name: Option<&str>, path: Option<&str>) -> Result<Symbol, String> {
        let path = path.filter(|path| !path.trim().is_empty()).map(|path| self.resolve(path)).transpose()?;
        match path.filter(|path| !path.is_root()) {
            Some(path) if !path.on_disk(self.workspace().root()).exists() => Err(self.not_found(&path)),
            path => Ok(Symbol { name: name.unwrap_or_default().into(), path }),
        }
    }

    /// Lines come as `read` shows them, so that an edit can follow at once.
    pub async fn navigate(
        &self,
        name: Option<&str>,
        path: Option<&str>,
        what: Option<Aspect>,
        seen: &mut Seen,
    ) -> ToolOutput {
        let symbol = self.symbol(name, path)?;
        let aspect = what.unwrap_or(if symbol.name.is_empty() { Aspect::Outline } else { Aspect::Source });
        let found = self.gate.navigator().look(&self.visible_files(), &symbol, aspect).await?;
        let mut answer = clip(found.text.trim_end(), self.budget / 2);
        let mut files = found.places.chunk_by(|one, other| one.path == other.path);
        let share = (self.budget / files.clone().count().max(1)).max(self.budget / 20);
        while answer.len() < self.budget
            && let Some(places) = files.next()
        {
            answer += &format!("\n{}", self.show(places, share, seen));
        }
        let rest: Vec<&str> = files.map(|places| places[0].path.as_str()).collect();
        answer.extend((!rest.is_empty()).then(|| format!("\n(also in {})", clip(&rest.join(", "), 600))));
        Ok(answer.trim_start().into())
    }

    fn show(&self, places: &[Location], budget: usize, seen: &mut Seen) -> String {
        let (path, mut runs): (_, Vec<std::ops::Range<usize>>) = (&places[0].path, Vec::new());
        for lines in places.iter().map(|place| *place.lines.start() as usize - 1..*place.lines.end() as usize) {
            match runs.last_mut().filter(|last| (last.start..=last.end).contains(&lines.start)) {
                Some(last) => last.end = last.end.max(lines.end),
                None => runs.push(lines),
            }
        }
        let (view, last) = seen.show(path, &self.tree.raw(path).unwrap_or_default(), &runs, budget, None);
        let mut callers: Vec<&str> = places.iter().filter_map(|place| place.within.as_deref()).collect();
        callers.dedup();
        let cut =
            runs.last().filter(|run| last < run.end).map(|run| format!("\n(cut here; it goes on to line {})", run.end));
        let within = (!callers.is_empty()).then(|| format!("\n(in {})", clip(&callers.join(", "), 300)));
        std::iter::once(view.replace("\n…\n", "\n")).chain(cut).chain(within).collect()
    }
}
