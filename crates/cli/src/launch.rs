//! Putting together what the engine needs for a task.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use forge_config::{McpServer, Mode, ModelProfile, Permit, REPO_FILE, SessionOptions, Settings};
use forge_core::{Budget, Extras, Policy, Setup, Stack, original_of};
use forge_host::{Masker, Sandbox};
use forge_model::{ModelChooser, Models};
use forge_seam::{Fault, RepoPath, Scope, Tree};

use crate::repo::{Original, Repo};

pub struct Launch {
    pub repo: Repo,
    pub chooser: ModelChooser,
    pub models: Models,
    /// The user's profile of the main model.
    pub profile: ModelProfile,
    pub terms: SessionOptions,
    pub budget: Budget,
    pub extras: Extras,
    /// Only a slice of a plan is put to the judge.
    pub is_a_slice: bool,
    /// Kept, with its warm checkers, while what it was made from stays the same.
    ground: Option<(String, Ground)>,
}

#[derive(Clone)]
pub struct Ground {
    pub stack: Stack,
    pub is_sandboxed: bool,
    /// What sandbox is in force, in words.
    pub level: String,
}

impl Ground {
    pub fn new(
        repo: &Repo,
        settings: &Settings,
        terms: &SessionOptions,
        chooser: &ModelChooser,
    ) -> Result<Self, Fault> {
        let permits = [&settings.sandbox.allow[..], &terms.sandbox_allow].concat();
        let (mut is_sandboxed, mut level) = (false, "none (it is switched off)".to_owned());
        let confine = |stack: &Stack| {
            (!terms.no_sandbox && settings.sandbox.enabled != Some(false)).then_some(())?;
            // It has to exist to be let in.
            forge_host::private_folder(&repo.home.cache).ok();
            let openings: String = permits.iter().map(|permit| format!(", open for {permit}")).collect();
            let (needs, cache) = (stack.adapter.toolchain().sandbox_needs(&repo.root), repo.home.cache.clone());
            let sandbox = Sandbox::strongest(
                stack.workspace.clone(),
                forge_host::SandboxOptions {
                    needs,
                    permits,
                    cache,
                    private: repo
                        .home
                        .private()
                        .into_iter()
                        .chain(repo.original.iter().flat_map(|original| original.secrets.clone()))
                        .collect(),
                },
            );
            (is_sandboxed, level) = match sandbox.as_ref().map(Sandbox::shortfall) {
                Ok(None) => (true, format!("full{openings}")),
                Ok(Some(why)) => (false, format!("writes only ({why})")),
                Err(why) => (false, format!("none ({why})")),
            };
            sandbox.ok()
        };
        let stack =
            repo.stack_with(chooser.key_variables(), Some(repo.store()?), settings.policy.private()?, confine)?;
        Ok(Self { stack, is_sandboxed, level })
    }
}

impl Launch {
    /// `servers` are the MCP servers that an editor asks for.
    pub async fn new(
        repo: Repo,
        chooser: ModelChooser,
        forge_model::Connection { models, profile, note }: forge_model::Connection,
        terms: SessionOptions,
        servers: BTreeMap<String, McpServer>,
    ) -> Result<Self, Fault> {
        note.iter().for_each(|note| crate::report::note(note));
        let extras = crate::extras::gather(&repo, &chooser, terms.off, servers).await?;
        Ok(Self {
            repo,
            chooser,
            models,
            profile,
            terms,
            budget: Budget::default(),
            extras,
            is_a_slice: false,
            ground: None,
        })
    }

    /// The same for `root`, which holds a copy of `tree`. Nothing that it does may reach beyond that copy.
    pub fn in_a_copy(&mut self, root: &Path, tree: &Tree) -> Result<Self, Fault> {
        let (workspace, mut repo, mut terms) = (self.ground()?.stack.workspace, self.repo.clone(), self.terms.clone());
        let secrets = tree
            .entries()
            .keys()
            .filter(|path| workspace.is_secret(path))
            .map(|path| path.on_disk(&repo.root))
            .collect();
        let installed = tree.opaque().iter().filter(|path| workspace.is_dependency_folder(path));
        terms.sandbox_allow.extend(installed.map(|path| Permit::Read(path.on_disk(&repo.root))));
        let state = forge_host::scratch_folder().map_err(|error| Fault::no_room("make a folder", error))?;
        (repo.root, repo.original) = (root.into(), Some(Original { state: Arc::new(state), secrets }));
        let mut extras = self.extras.clone();
        extras.tools.retain(|tool| tool.is_read_only());
        let (chooser, models, profile) = (self.chooser.clone(), self.models.clone(), self.profile.clone());
        Ok(Self { repo, chooser, models, profile, terms, budget: self.budget, extras, is_a_slice: false, ground: None })
    }

    /// If an earlier run changed the settings and did not reach green, the ones before that still hold.
    pub fn settings(&self) -> Result<Settings, Fault> {
        let (repo, file) = (&self.repo, RepoPath::root().child(REPO_FILE));
        let current = std::fs::read(file.on_disk(&repo.root)).ok();
        let earlier = original_of(&repo.state(), &repo.store()?, &file, current.as_deref());
        Ok(repo.settings_in_force(
            &self.terms.checks,
            earlier.map(|bytes| bytes.and_then(|bytes| String::from_utf8(bytes).ok())),
        ))
    }

    pub fn ground(&mut self) -> Result<Ground, Fault> {
        let (settings, terms) = (self.settings()?, &self.terms);
        let made_from = format!(
            "{:?}",
            (
                settings.fingerprint(),
                &terms.checks.commands,
                (&terms.checks.profile, terms.checks.prove),
                &terms.sandbox_allow,
                terms.no_sandbox,
                self.chooser.key_variables()
            )
        );
        if let Some((_, ground)) = self.ground.as_ref().filter(|(earlier, _)| *earlier == made_from) {
            return Ok(ground.clone());
        }
        Ok(self.ground.insert((made_from, Ground::new(&self.repo, &settings, terms, &self.chooser)?)).1.clone())
    }

    pub fn mode(&self) -> Mode {
        self.mode_under(&self.repo.settings)
    }

    fn mode_under(&self, settings: &Settings) -> Mode {
        if self.terms.plan { Mode::Plan } else { self.terms.mode.or(settings.policy.mode).unwrap_or_default() }
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.terms.plan = mode == Mode::Plan;
        self.terms.mode = Some(mode).filter(|_| !self.terms.plan).or(self.terms.mode);
    }

    /// To be called once a plan has been approved.
    pub fn leave_plan_mode(&mut self) {
        self.terms.plan = false;
        if self.mode() == Mode::Plan {
            self.terms.mode = Some(self.repo.settings.policy.mode_after_planning.unwrap_or_default());
        }
    }

    pub fn scope(&self) -> Result<Option<Scope>, Fault> {
        let settings = self.settings()?;
        let globs = Some(&self.terms.files).filter(|globs| !globs.is_empty()).or(settings.files.as_ref());
        let invalid = |error| Fault::usage(format!("--files: {error}"), "Give a glob such as 'src/**/*.ts'.");
        globs.map(|globs| Scope::new(globs).map_err(invalid)).transpose()
    }

    pub fn masker(&self, stack: &Stack) -> Masker {
        let mut masker = stack.workspace.masker(None);
        self.chooser.keys().iter().for_each(|key| masker.hide(key));

        masker
    }

    fn models_in_use(&self) -> Models {
        let (mut models, off) = (self.models.clone(), self.terms.off);
        models.explore.take_if(|_| off.no_explore);
        models.judge.take_if(|_| off.no_review || !self.is_a_slice);
        models.review.retain(|_| !off.no_review);
        models
    }

    pub fn setup(&mut self) -> Result<Arc<Setup>, Fault> {
        let (Ground { stack, is_sandboxed, .. }, settings) = (self.ground()?, self.settings()?);
        let mut gate = crate::settings::gate_settings(&settings, &self.terms.checks);
        gate.allowed.lowered.clear();
        gate.autofix &= !self.terms.off.no_autofix;
        if let Some(fault) =
            self.repo.nothing_to_run(&gate).or_else(|| stack.adapter.toolchain().obstacle(&self.repo.root))
        {
            return Err(fault.into());
        }
        self.repo.rule_book(&stack, &gate.options.rules)?;
        Ok(Arc::new(Setup {
            guards: if self.terms.off.no_guards {
                Vec::new()
            } else {
                self.repo.guards(&stack, &gate.options.rules)?
            },
            has_ladder: !self.terms.off.no_steering,
            masker: self.masker(&stack),
            stack,
            gate,
            state: self.repo.state(),
            models: self.models_in_use(),
            extras: self.extras.clone(),
            edit_tool: self.terms.edit_tool.or(self.profile.edit_tool),
            budget: self.budget,
            policy: Policy {
                mode: self.mode_under(&settings),
                deny: settings.policy.deny.clone(),
                ask: settings.policy.ask.clone(),
                allow: [&settings.policy.allow[..], &self.terms.permit].concat(),
                is_sandboxed,
                is_attended: self.terms.attended,
            },
            scope: self.scope()?,
            shell_deadline: settings.shell_deadline(),
            terms: serde_json::json!(self.terms),
        }))
    }
}
