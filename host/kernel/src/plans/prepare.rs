//! Turns a pack's steps into the host's actions: each held to the manifest and the guards, and tied
//! to the state that it rests on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};
use trw_manifest::{Manifest, Plan, PlanScope, Step};
use trw_sites::{LOCAL, Site, Sites, Transfer, Watch};
use trw_state::config::Stage;
use trw_state::learnings::credential_in;

use super::action::{Action, Input};
use super::protected_path::why_protected;
use super::stage_guard;
use crate::Failure;
use crate::context::Context;
use crate::failure::Result;
use crate::text::clip;

pub(super) const ID_DIGITS: usize = 12;
/// No environment can have this name, and so none can lose its stage to it.
const WORKSPACE: &str = "the workspace";
const MAX_STEPS: usize = 1000;
pub(super) const MAX_FILE_BYTES: u64 = 32 << 20;

pub(super) struct Prepared {
    /// Its steps have gone into `actions`.
    pub(super) plan: Plan,
    pub(super) actions: Vec<Action>,
    /// Environments, hosts and the workspace.
    pub(super) writes: Vec<String>,
    pub(super) restores: Vec<u64>,
    pub(super) persons_only: Option<Failure>,
    pub(super) digest: String,
}

impl Prepared {
    pub(super) fn id(&self) -> &str {
        &self.digest[..ID_DIGITS]
    }
}

struct Preparer<'a> {
    context: &'a Context,
    pack: &'a Manifest,
    /// What the pack compared is not compared again.
    sites: Option<Arc<Sites>>,
    watch: Watch<'a>,
    actions: Vec<Action>,
    written: BTreeMap<String, Option<Stage>>,
    restores: BTreeSet<u64>,
    basis: blake3::Hasher,
}

pub(super) fn prepare(
    context: &Context,
    pack: &Manifest,
    sites: Option<Arc<Sites>>,
    mut plan: Plan,
) -> Result<Prepared> {
    context.check_guards_are_known()?;
    if plan.steps.len() > MAX_STEPS {
        return Err(Failure::limit_exceeded(format!("A plan has at most {MAX_STEPS} steps."))
            .step("Ask for less."));
    }
    let watch = Watch { stop: &|| context.kernel.closing.is_cancelled(), report: &|_| {} };
    let mut preparer = Preparer {
        context,
        pack,
        sites,
        watch,
        actions: Vec::new(),
        written: BTreeMap::new(),
        restores: BTreeSet::new(),
        basis: blake3::Hasher::new(),
    };
    preparer.rests_on(&(&pack.name, &plan.steps, context.view.config().backup_before_push));
    std::mem::take(&mut plan.steps).into_iter().try_for_each(|step| preparer.add(step))?;
    let Preparer { actions, written, restores, mut basis, .. } = preparer;
    basis.update(json!(written).to_string().as_bytes());
    let keys = actions.iter().filter_map(|action| {
        if let Action::SetConfig { key, .. } = action { Some(key.as_str()) } else { None }
    });
    Ok(Prepared {
        persons_only: stage_guard::persons_only(
            written.iter().map(|(name, stage)| (name.as_str(), *stage)),
            keys,
        ),
        writes: written.into_keys().collect(),
        restores: restores.into_iter().collect(),
        digest: basis.finalize().to_hex().to_string(),
        plan,
        actions,
    })
}

impl Preparer<'_> {
    fn rests_on(&mut self, state: &impl serde::Serialize) {
        self.basis.update(&serde_json::to_vec(state).expect("only string keys"));
    }

    fn malformed(&self, what: impl std::fmt::Display) -> Failure {
        Failure::pack_failed(format!("The plan of the pack {} {what}.", self.pack.name))
            .step("Tell the pack's author.")
    }

    fn needs(&self, is_declared: impl Fn(&PlanScope) -> bool, what: &str) -> Result<()> {
        let refusal =
            || self.malformed(format!("would {what}, which its manifest does not declare"));
        self.pack.plan_scopes().any(is_declared).then_some(()).ok_or_else(refusal)
    }

    fn add(&mut self, step: Step) -> Result<()> {
        let action = match step {
            Step::WriteFile { path, content } => self.file(&path, Some(content))?,
            Step::DeleteFile { path } => self.file(&path, None)?,
            Step::SetConfig { key, value } => self.config(key, value)?,
            Step::CopyFiles { from, to, files, delete } => {
                let transfer =
                    self.declared_sites()?.transfer(&from, &to, &files, &delete, self.watch)?;
                self.transfer(transfer, from)?
            }
            Step::RestoreFiles { environment, backup } => {
                let sites = self.declared_sites()?;
                self.check_kept(backup, |applied| applied.file_backups.contains(&environment))?;
                let kept = self.context.project()?.journal.kept(backup);
                self.transfer(
                    sites.restoration(&environment, &kept, self.watch)?,
                    format!("backup {backup}"),
                )?
            }
            Step::Run { environment, command, input, output } => {
                self.command(&environment, command, input, output)?
            }
            Step::Send { method, url, body } => self.send(&method, url, body)?,
        };
        self.actions.push(action);
        Ok(())
    }

    fn sites(&mut self) -> Result<Arc<Sites>> {
        let sites = self.sites.clone().map_or_else(|| self.context.sites(), Ok)?;
        Ok(self.sites.insert(sites).clone())
    }

    fn declared_sites(&mut self) -> Result<Arc<Sites>> {
        self.needs(|scope| scope.environments, "use an environment")?;
        self.sites()
    }

    fn writes_to(&mut self, site: &Site) -> Result<()> {
        let sites = self.sites()?;
        self.written.extend(sites.aliases(site).map(|alias| (alias.name.clone(), alias.stage)));
        Ok(())
    }

    /// Holds a file of the workspace to the guards, and returns where it really is.
    fn guarded(&mut self, path: &str) -> Result<String> {
        let (project, config) = (self.context.project()?, self.context.view.config());
        let refusal = |why: &dyn std::fmt::Display| {
            Failure::path_protected(format!("No plan may touch {:?}: {why}.", clip(path, 300)))
                .step("If it must change, ask the user to edit it.")
        };
        let named = project
            .tree
            .relative(path.as_ref())
            .map_err(|_| refusal(&"it is outside the workspace"))?;
        let real = project.folder().resolve_for_writing(&named).map_err(|error| refusal(&error))?;
        if let Some(why) = why_protected(&named, config).or_else(|| why_protected(&real, config)) {
            return Err(refusal(&why));
        }
        // An environment may be a folder of the workspace. Untrusted or not, its stage can only protect.
        let sites = match &self.sites {
            Some(sites) => sites,
            None => &Sites::new(project.folder().root(), &self.context.kernel.launch.user, config)?,
        };
        let holding = sites.holding(&real).filter(|site| site.stage.is_some());
        self.written.extend(holding.map(|site| (site.name.clone(), site.stage)));
        Ok(real)
    }

    fn file(&mut self, named: &str, content: Option<String>) -> Result<Action> {
        let path = self.guarded(named)?;
        let matches = |glob: &String| {
            let glob = globset::GlobBuilder::new(glob).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(&path))
        };
        self.needs(
            |scope| scope.files.iter().any(matches),
            &format!("write {:?}", clip(&path, 300)),
        )?;
        let old = self.context.project()?.folder().read(&path, MAX_FILE_BYTES)?;
        self.rests_on(&(&path, old.as_deref().map(|old| blake3::hash(old).to_string())));
        self.written.insert(WORKSPACE.into(), None);
        Ok(Action::File { path, content, exists: old.is_some() })
    }

    fn config(&mut self, key: String, value: Value) -> Result<Action> {
        self.needs(|scope| scope.config, "set a config key")?;
        self.context.check_hides_nothing(&key)?;
        let edit = self.context.project()?.config_edit(&key, &value)?;
        self.rests_on(&edit.before);
        self.written.insert(WORKSPACE.into(), None);
        Ok(Action::SetConfig { key, value })
    }

    fn transfer(&mut self, transfer: Transfer, from: String) -> Result<Action> {
        self.writes_to(&transfer.to)?;
        let root = self.context.project()?.folder().root();
        // A push to a folder of the workspace only repeats what `local` holds, under the same names.
        let inside = transfer.to.folder().ok().and_then(|folder| folder.strip_prefix(root).ok());
        if let Some(inside) = inside.filter(|_| transfer.to.name == LOCAL) {
            for path in transfer.files.iter().chain(&transfer.delete) {
                self.guarded(&inside.join(path).to_string_lossy())?;
            }
        }
        self.rests_on(&transfer);
        let transfer = Arc::new(transfer);
        if self.context.view.config().backup_before_push {
            self.actions.push(Action::BackUp(transfer.clone()));
        }
        Ok(Action::Transfer { transfer, from })
    }

    fn check_kept(
        &mut self,
        number: u64,
        has: impl FnOnce(&trw_manifest::Applied) -> bool,
    ) -> Result<()> {
        self.restores.insert(number);
        let lacks = || {
            Failure::invalid_arguments(format!(
                "The journal's entry {number} has no such backup, or keeps it no longer."
            ))
            .step("Choose another entry.")
        };
        self.context.project()?.journal.entry(number)?.filter(has).map(drop).ok_or_else(lacks)
    }

    fn command(
        &mut self,
        environment: &str,
        command: String,
        input: Option<String>,
        output: Option<String>,
    ) -> Result<Action> {
        let site = self.declared_sites()?.get(environment)?.clone();
        if !site.command(&command)?.read_only {
            self.writes_to(&site)?;
        }
        let is_made = |name: &str| self.actions.iter().any(|action| action.output() == Some(name));
        let is_name = |name: &str| {
            name.len() <= 100
                && !name.starts_with('.')
                && name
                    .chars()
                    .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-".contains(c))
        };
        if output.as_deref().is_some_and(|name| name.is_empty() || !is_name(name) || is_made(name))
        {
            return Err(
                self.malformed("names an output twice, or with other than a-z, 0-9, ., _ and -")
            );
        }
        let input = match input {
            None => None,
            Some(name) if is_made(&name) => Some(Input { entry: None, name }),
            Some(path) => {
                let earlier = path
                    .split_once('/')
                    .and_then(|(number, name)| Some((number.parse().ok()?, name.to_owned())));
                let (number, name) = earlier
                    .ok_or_else(|| self.malformed("has an input that no earlier step puts out"))?;
                self.check_kept(number, |applied| applied.outputs.contains(&name))?;
                Some(Input { entry: Some(number), name })
            }
        };
        self.rests_on(&site);
        Ok(Action::Run { site: site.into(), command, input, output })
    }

    fn send(&mut self, method: &str, url: String, body: Value) -> Result<Action> {
        if let Some(kind) = credential_in(&body) {
            let step = self.actions.len() + 1;
            return Err(Failure::new(
                "credential",
                format!("What step {step} would send holds {kind}."),
            )
            .step("Take it out, and call again."));
        }
        let settings = self.context.view.settings.of(&self.pack.name)?;
        let policy = trw_sandbox::policy_of(
            self.pack,
            self.pack.send_routes(),
            &settings,
            Some(self.context.project()?),
        )?;
        let method = method.parse().map_err(|_| self.malformed("has a malformed method"))?;
        let origin = policy.allows(&method, &url).map_err(|error| {
            Failure::new("access_denied", format!("The plan cannot be made: {error}."))
                .step("Ask the user to check the URL in the config.")
        })?;
        self.written.insert(origin, None);
        Ok(Action::Send { policy, method, url, body })
    }
}
