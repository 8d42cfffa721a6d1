//! A blueprint behind the seams.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use forge_host::in_place;
use forge_seam::{
    Builder, CheckName, ConventionProvider, Fault, GateOptions, PLAN_FILE, Product, RepoPath, RuleBook, RuleSettings,
    Slice, SliceWork, StackAdapter, StackGate, Template, Toolchain, from_yaml,
};
use forge_typescript::TypeScript;
use serde_json::Value;

use crate::gate::AcceptingGate;
use crate::generator::Generator;
use crate::{Blueprint, plan};

pub struct WebApp<B>(Arc<TypeScript>, PhantomData<B>);

impl<B: Blueprint> WebApp<B> {
    pub fn on(typescript: Arc<TypeScript>) -> Self {
        Self(typescript, PhantomData)
    }

    /// With whether the slice needs a model.
    fn generator(product: &Product, slice: &Slice) -> Result<(Generator, bool), String> {
        let all = plan::read::<B>(product)?;
        let at = all.iter().position(|one| one.slice.id == slice.id).ok_or("it is not in the plan")?;
        Ok((
            Generator { folder: B::GENERATOR, slice: B::context(&all[at], &all[..at]) },
            B::needs_a_model(slice, &all[at].parts),
        ))
    }
}

fn not_generated(slice: &Slice) -> impl Fn(String) -> Fault {
    |why| Fault::new(format!("cannot generate {}: {why}", slice.id), "Fix that, and run `forge build`.")
}

impl<B: Blueprint> StackAdapter for WebApp<B> {
    fn name(&self) -> &'static str {
        B::NAME
    }

    /// Either file is enough, so that editing one does not switch acceptance off.
    fn detect(&self, start: &Path, ceiling: &Path) -> Option<PathBuf> {
        let root = self.0.detect(start, ceiling)?;
        let plan = in_place(|| std::fs::read_to_string(root.join(PLAN_FILE)))
            .ok()
            .and_then(|yaml| from_yaml::<Value>(&yaml).ok());
        let is_marked = || forge_typescript::manifest(&root)["forge"]["template"] == B::NAME;
        (plan.is_some_and(|plan| plan["template"] == B::NAME) || is_marked()).then_some(root)
    }

    fn toolchain(&self) -> &dyn Toolchain {
        self.0.toolchain()
    }

    fn conventions(&self) -> &dyn ConventionProvider {
        self
    }

    fn rule_book(&self, root: &Path, rules: &RuleSettings) -> Result<Box<dyn RuleBook>, Fault> {
        self.0.rule_book(root, rules)
    }

    fn gate(&self, root: &Path, options: GateOptions) -> Arc<dyn StackGate> {
        Arc::new(AcceptingGate::<B>::new(self.0.clone(), root, options))
    }

    fn template(&self) -> &dyn Template {
        self
    }
}

impl<B: Blueprint> ConventionProvider for WebApp<B> {
    fn briefing(&self, root: &Path, rules: &RuleSettings) -> String {
        format!("{}\n{}", self.0.conventions().briefing(root, rules), B::CONVENTIONS)
    }

    fn shield(&self, root: &Path, markdown: String) -> String {
        self.0.conventions().shield(root, markdown)
    }

    fn guards(&self, root: &Path, rules: &RuleSettings) -> Vec<(String, String)> {
        self.0.conventions().guards(root, rules)
    }
}

#[async_trait]
impl<B: Blueprint> Template for WebApp<B> {
    fn name(&self) -> &'static str {
        B::NAME
    }

    fn about(&self) -> &'static str {
        B::ABOUT
    }

    fn files(&self, project: &str) -> Vec<(RepoPath, Vec<u8>)> {
        forge_typescript::files_of(B::TEMPLATE, project)
    }

    async fn install(&self, root: &Path) -> Result<(), Fault> {
        self.0.template().install(root).await
    }

    fn builder(&self) -> Option<&dyn Builder> {
        Some(self)
    }
}

#[async_trait]
impl<B: Blueprint> Builder for WebApp<B> {
    fn obstacle(&self, commands: &std::collections::BTreeMap<CheckName, String>) -> Option<Fault> {
        forge_typescript::find_browser().err().filter(|_| !commands.contains_key(&CheckName::Acceptance))
    }

    fn start_command(&self) -> &'static str {
        "npm start"
    }

    fn guide(&self) -> &'static str {
        B::GUIDE
    }

    /// Without references, which some servers cannot follow.
    fn schema(&self) -> Value {
        let settings =
            schemars::generate::SchemaSettings::openapi3().with(|settings| settings.inline_subschemas = true);
        settings.into_generator().into_root_schema_for::<B::Parts>().to_value()
    }

    fn ordered<'a>(&self, product: &'a Product) -> Result<Vec<&'a Slice>, String> {
        Ok(plan::read::<B>(product)?.iter().map(|planned| planned.slice).collect())
    }

    async fn generate(&self, root: &Path, product: &Product, slice: &Slice) -> Result<(), Fault> {
        let (generator, _) = Self::generator(product, slice).map_err(not_generated(slice))?;
        generator.run(root, self.0.launcher()).await.map_err(not_generated(slice))
    }

    fn assignment(&self, product: &Product, slice: &Slice) -> Result<SliceWork, Fault> {
        let work = Self::generator(product, slice).and_then(|(generator, needs_a_model)| {
            let own_tests = generator
                .created()?
                .into_iter()
                .filter(forge_typescript::is_test)
                .map(|path| path.to_string())
                .collect();
            Ok(SliceWork { brief: generator.render("brief.md.jinja")?, needs_a_model, own_tests })
        });
        work.map_err(not_generated(slice))
    }
}
