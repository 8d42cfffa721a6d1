//! Putting together what the engine needs for a task.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use forge_agent::{Budget, Extensions, Guard, Policy, Setup, Summary};
use forge_changes::{open_store, original_of};
use forge_config::{McpServer, Mode, ModelProfile, Permit, REPO_FILE, SessionOptions, Settings};
use forge_extensions::{Loaded, load};
use forge_gate::{Allowances, Isolation, Project, ProjectOptions, Repo};
use forge_host::{Masker, in_place};
use forge_model::{ModelChooser, Models};
use forge_seam::{Fault, RepoPath, RuleSettings, Scope, Tree};

use crate::exit::Exit;
use crate::review::Panel;
use crate::ui::Ui;

pub struct RunContext {
    pub ui: &'static dyn Ui,
    pub repo: Repo,
    pub chooser: ModelChooser,
    pub models: Models,
    /// The user's profile of the main model.
    pub profile: ModelProfile,
    pub options: SessionOptions,
    pub budget: Budget,
    pub extensions: Extensions,
    /// Only a slice of a plan is put to the judge.
    pub is_a_slice: bool,
    /// Kept, with its warm checkers, while what it was made from stays the same.
    project: Option<(String, Project)>,
}

/// The repo as a model's commands and checks get it: in a sandbox, and without the model's key.
pub(crate) fn sandboxed_project(
    repo: &Repo,
    settings: &Settings,
    options: &SessionOptions,
    chooser: &ModelChooser,
) -> Result<Project, Fault> {
    let sandbox = (!options.no_sandbox).then_some(&options.sandbox_allow[..]);
    in_place(|| {
        repo.project_with(ProjectOptions {
            hidden_variables: chooser.key_variables(),
            keeps_contents: true,
            settings: Some(settings),
            sandbox,
        })
    })
}

/// The stream guards of the packs, the user and the repo.
fn guards(repo: &Repo, project: &Project, rules: &RuleSettings) -> Result<Arc<[Guard]>, Fault> {
    let of_packs =
        project.adapter.conventions().guards(&repo.root, rules).into_iter().map(|(origin, yaml)| (origin, Ok(yaml)));
    let files = [repo.home().config.with_file_name("guards.yaml"), repo.root.join(".forge/guards.yaml")];
    let own = files
        .iter()
        .filter(|file| file.exists())
        .map(|file| (file.display().to_string(), std::fs::read_to_string(file)));
    let mut guards = vec![Guard::against_placeholders()];
    for (origin, yaml) in of_packs.chain(own) {
        let read = yaml.map_err(|error| error.to_string()).and_then(|yaml| Guard::all_in(&yaml));
        guards.extend(read.map_err(|why| Fault::usage(format!("{origin}: {why}"), "Fix or remove it."))?);
    }
    Ok(guards.into())
}

impl RunContext {
    /// `servers` are the MCP servers that an editor asks for.
    pub async fn new(
        ui: &'static dyn Ui,
        repo: Repo,
        chooser: ModelChooser,
        forge_model::Connection { models, profile, note }: forge_model::Connection,
        options: SessionOptions,
        servers: BTreeMap<String, McpServer>,
    ) -> Result<Self, Fault> {
        note.iter().for_each(|note| ui.note(note));
        let starting = || ui.spinner("starting MCP servers");
        let Loaded { extensions, unsupported_hooks, warnings } =
            load(&repo, &chooser, options.off, servers, starting).await?;
        warnings.iter().for_each(|warning| ui.warning(warning));
        if !unsupported_hooks.is_empty() {
            ui.note(&format!("forge does not run these hooks: {}.", unsupported_hooks.join(", ")));
        }
        Ok(Self {
            ui,
            repo,
            chooser,
            models,
            profile,
            options,
            budget: Budget::default(),
            extensions,
            is_a_slice: false,
            project: None,
        })
    }

    /// The same for `root`, which holds a copy of `tree`. Nothing that it does may reach beyond that copy.
    pub fn in_a_copy(&mut self, root: &Path, tree: &Tree) -> Result<Self, Fault> {
        let (workspace, mut repo, mut options) = (self.project()?.workspace, self.repo.clone(), self.options.clone());
        let secrets = tree
            .entries()
            .keys()
            .filter(|path| workspace.is_secret(path))
            .map(|path| path.on_disk(&repo.root))
            .collect();
        let installed = tree.opaque().iter().filter(|path| workspace.is_dependency_folder(path));
        options.sandbox_allow.extend(installed.map(|path| Permit::Read(path.on_disk(&repo.root))));
        (repo.root, repo.isolation) = (root.into(), Some(Isolation::hiding(secrets)?));
        let mut extensions = self.extensions.clone();
        extensions.tools.retain(|tool| tool.is_read_only());
        let (chooser, models, profile) = (self.chooser.clone(), self.models.clone(), self.profile.clone());
        Ok(Self {
            ui: self.ui,
            repo,
            chooser,
            models,
            profile,
            options,
            budget: self.budget,
            extensions,
            is_a_slice: false,
            project: None,
        })
    }

    /// If an earlier run changed the settings and did not reach green, the ones before that still hold.
    pub fn settings(&self) -> Result<Settings, Fault> {
        let (repo, file) = (&self.repo, RepoPath::root().child(REPO_FILE));
        let current = std::fs::read(file.on_disk(&repo.root)).ok();
        let earlier = original_of(&repo.state(), &open_store(repo.home())?, &file, current.as_deref());
        Ok(repo.settings_in_force(
            &self.options.checks.allow,
            earlier.map(|bytes| bytes.and_then(|bytes| String::from_utf8(bytes).ok())),
        ))
    }

    pub fn project(&mut self) -> Result<Project, Fault> {
        let (settings, options) = (self.settings()?, &self.options);
        let made_from = format!(
            "{:?}",
            (
                settings.fingerprint(),
                &options.checks.commands,
                (&options.checks.profile, options.checks.prove),
                &options.sandbox_allow,
                options.no_sandbox,
                self.chooser.key_variables()
            )
        );
        if let Some((_, project)) = self.project.as_ref().filter(|(earlier, _)| *earlier == made_from) {
            return Ok(project.clone());
        }
        Ok(self
            .project
            .insert((made_from, sandboxed_project(&self.repo, &settings, options, &self.chooser)?))
            .1
            .clone())
    }

    pub fn mode(&self) -> Mode {
        self.mode_under(&self.repo.settings)
    }

    fn mode_under(&self, settings: &Settings) -> Mode {
        if self.options.plan { Mode::Plan } else { self.options.mode.or(settings.policy.mode).unwrap_or_default() }
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.options.plan = mode == Mode::Plan;
        self.options.mode = (!self.options.plan).then_some(mode).or(self.options.mode);
    }

    /// To be called once a plan has been approved.
    pub fn leave_plan_mode(&mut self) {
        self.options.plan = false;
        if self.mode() == Mode::Plan {
            self.options.mode = Some(self.repo.settings.policy.mode_after_planning.unwrap_or_default());
        }
    }

    pub fn scope(&self) -> Result<Option<Scope>, Fault> {
        let settings = self.settings()?;
        let globs = Some(&self.options.files).filter(|globs| !globs.is_empty()).or(settings.files.as_ref());
        let invalid = |error| Fault::usage(format!("--files: {error}"), "Give a glob such as 'src/**/*.ts'.");
        globs.map(|globs| Scope::new(globs).map_err(invalid)).transpose()
    }

    pub fn masker(&self, project: &Project) -> Masker {
        let mut masker = project.workspace.masker();
        self.chooser.keys().iter().for_each(|key| masker.hide(key));

        masker
    }

    pub fn exit_for(&self, summary: &Summary) -> Exit {
        Exit::of_run(summary, Allowances::of(&self.options.checks.allow).no_change())
    }

    /// The same, after reading the settings again.
    pub fn reloaded_setup(&mut self) -> Result<Arc<Setup>, Fault> {
        self.repo = self.repo.reloaded()?;
        self.setup()
    }

    pub fn setup(&mut self) -> Result<Arc<Setup>, Fault> {
        let (project, settings, options) = (self.project()?, self.settings()?, &self.options);
        self.repo.validate(&project, &options.checks)?;
        project.adapter.toolchain().obstacle(&self.repo.root).map_or(Ok(()), Err)?;
        let (mut models, off) = (self.models.clone(), options.off);
        models.explore.take_if(|_| off.no_explore);
        let panel = Panel { judge: models.judge.clone().filter(|_| self.is_a_slice), reviewers: models.review.clone() };
        Ok(Arc::new(Setup {
            repo: self.repo.clone(),
            checks: options.checks.clone(),
            models,
            edit_tool: options.edit_tool.or(self.profile.edit_tool),
            guards: if off.no_guards {
                Arc::default()
            } else {
                guards(&self.repo, &project, &settings.rule_settings(&options.checks.profile))?
            },
            has_steering: !off.no_steering,
            has_autofix: settings.autofix.unwrap_or(true) && !off.no_autofix,
            has_map: !off.no_map,
            extensions: self.extensions.clone(),
            reviewer: (!off.no_review && !panel.is_empty()).then(|| Arc::new(panel) as _),
            budget: self.budget,
            policy: Policy {
                mode: self.mode_under(&settings),
                deny: settings.policy.deny.clone(),
                ask: settings.policy.ask.clone(),
                allow: [&settings.policy.allow[..], &options.permit].concat(),
                is_sandboxed: project.sandbox.is_full(),
                is_attended: options.attended,
                interpreters: project.workspace.layout().interpreters,
            },
            scope: self.scope()?,
            masker: self.masker(&project),
            stored_options: serde_json::json!(options),
            project,
            settings,
        }))
    }
}
