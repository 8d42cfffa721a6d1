//! The report for people: a table for the terminal, and a page.

use comfy_table::{CellAlignment, Table};
use forge_seam::count;
use minijinja::{Environment, context};

use super::report::Variant;
use super::{Class, Report};

impl Class {
    pub fn words(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().replace('_', " ")
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

impl Report {
    /// A row for each figure, and a column for each variant, after one of headings.
    fn rows(&self) -> Vec<Vec<String>> {
        let row = |heading: &str, cell: &dyn Fn(&Variant) -> Option<String>| {
            let cells = self.variants.iter().map(|variant| cell(variant).unwrap_or_default());
            Some(std::iter::once(heading.to_owned()).chain(cells).collect::<Vec<_>>())
                .filter(|row| row[1..].iter().any(|cell| !cell.is_empty()))
        };
        let figure = |heading, cell: &dyn Fn(&Variant) -> String| row(heading, &|one| one.pass_rate.map(|_| cell(one)));
        let has_prices = self.variants.iter().any(|one| one.mean.dollars > 0.0);
        let mut classes: Vec<Class> = self.failures.iter().map(|failure| failure.class).collect();
        classes.sort();
        classes.dedup();
        let failures = classes
            .into_iter()
            .filter(|class| *class != Class::FalseGreen)
            .map(|class| row(&class.words(), &|one| Some(one.classes.get(&class).unwrap_or(&0).to_string())));
        let rows = [
            row("", &|one| Some(one.name.clone())),
            row("model", &|one| Some(one.model.clone())),
            figure("passed", &|one| format!("{} of {}", one.score.passed, one.score.trials)),
            row("pass rate", &|one| one.pass_rate.map(percent)),
            figure("95% interval", &|one| one.interval.map(percent).join(" to ")),
            row("against the baseline", &|one| {
                one.against_baseline.as_ref().map(|test| format!("{:+.0} points", test.difference * 100.0))
            }),
            row("specs better, worse", &|one| {
                one.against_baseline.as_ref().map(|test| format!("{}, {}", test.better_specs, test.worse_specs))
            }),
            row("p", &|one| {
                let p = one.against_baseline.as_ref()?.p;
                Some(if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") })
            }),
            figure("false greens", &|one| one.false_greens.to_string()),
        ];
        let means = [
            figure("mean turns", &|one| format!("{:.1}", one.mean.turns)),
            figure("mean tokens", &|one| format!("{:.0}", one.mean.tokens)),
            figure("mean cost", &|one| format!("${:.4}", one.mean.dollars)).filter(|_| has_prices),
            figure("mean time in the model", &|one| format!("{:.1} s", one.mean.model_seconds)),
            figure("mean time in the gate", &|one| format!("{:.1} s", one.mean.gate_seconds)),
        ];
        rows.into_iter().chain(failures).chain(means).flatten().collect()
    }

    /// What a reader must know before trusting the figures.
    fn caveats(&self) -> Vec<String> {
        let replayed = self.variants.iter().filter(|one| one.is_replayed);
        let replayed = replayed.map(|one| format!("`{}` is replayed: it tests the harness, and no model.", one.name));
        let missing = self.missing.first().map(|first| {
            format!("No figure counts the {} without a result, such as {first}.", count(self.missing.len(), "trial"))
        });
        replayed.chain(missing).collect()
    }

    pub fn text(&self) -> String {
        let mut table = Table::new();
        table.load_style(comfy_table::presets::NOTHING).add_rows(self.rows());
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        std::iter::once(table.trim_fmt()).chain(self.caveats()).collect::<Vec<_>>().join("\n")
    }

    /// One page that loads nothing.
    pub fn html(&self) -> String {
        let values = context! {
            report => minijinja::value::Serde(self),
            rows => self.rows(),
            caveats => self.caveats(),
        };
        let page = Environment::new().render_named_str("page.html", include_str!("page.html"), values);
        page.expect("the page's template is valid")
    }
}
