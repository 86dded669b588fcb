//! What a person does from their own terminal, and no tool can: checks that the host observes,
//! shells, and setting any key.

use std::sync::Arc;

use serde_json::Value;
use trw_manifest::{EvidenceKind, Lock, Manifest, Object};
use trw_sites::Sites;
use trw_state::Trust;
use trw_state::config::Config;
use trw_state::runs::{Run, RunId, Submission, Verdict};
use trw_state::tree::Snapshot;

use crate::context::Context;
use crate::failure::Result;
use crate::view::environments_count;
use crate::{Failure, Kernel};

/// A check that is about to run. It counts for the files as they are now, so an edit made while it
/// runs leaves it stale.
pub struct ObservedCheck {
    context: Context,
    pub run: Arc<Run>,
    before: Arc<Snapshot>,
}

impl Kernel {
    fn persons_context(self: &Arc<Self>, run: Option<&RunId>) -> Context {
        Context::new(self, self.view(), self.caller(None), run)
    }

    /// The run may be live in an agent's process: that is the usual case.
    pub fn observe(self: &Arc<Self>, run: Option<&RunId>) -> Result<ObservedCheck> {
        let context = self.persons_context(run);
        let run = context.unfinished_run()?.clone();
        let before = run.snapshot(context.project()?, EvidenceKind::Build, &|| false)?;
        Ok(ObservedCheck { context, run, before })
    }

    pub fn sites(self: &Arc<Self>) -> Result<Arc<Sites>> {
        self.persons_context(None).sites()
    }

    /// False if the project now awaits trust.
    pub fn set_config(self: &Arc<Self>, key: &str, value: &Value) -> Result<bool> {
        self.persons_context(None).set_config(key, value)
    }

    pub fn bundled_manifests(&self) -> Vec<&Manifest> {
        self.built_in.packs.values().map(|pack| pack.manifest()).collect()
    }
}

impl ObservedCheck {
    /// Returns the files that changed while it ran.
    pub fn record(self, passed: bool, summary: String, details: Object) -> Result<Vec<String>> {
        let (project, kind) = (self.context.project()?, EvidenceKind::Build);
        let verdict = if passed { Verdict::Pass } else { Verdict::Block };
        self.run.record(
            project,
            None,
            Submission { kind, verdict, summary, details },
            &self.before,
            &|| false,
        )?;
        Ok(self.run.snapshot(project, kind, &|| false)?.differences(&self.before))
    }
}

impl Context {
    pub(crate) fn check_guards_are_known(&self) -> Result<()> {
        if !self.view.config().has_faulty_guard() {
            return Ok(());
        }
        let problems = crate::text::some_of(self.view.config().problems(), 3);
        Err(Failure::new("invalid_config", format!("The config has a fault in a guard, so no environment is used and nothing is applied: {problems}"))
            .step("Ask the user to mend it."))
    }

    pub(crate) fn sites(&self) -> Result<Arc<Sites>> {
        let (project, config) = (self.project()?, self.view.config());
        self.check_guards_are_known()?;
        if !environments_count(config, self.view.trusted) {
            return Err(Failure::needs_trust("The project's config declares environments"));
        }
        Ok(Arc::new(Sites::new(project.folder().root(), &self.kernel.launch.user, config)?))
    }

    /// A layer replaces an environment whole, so one member in the project would cost the user's the rest.
    pub(crate) fn check_hides_nothing(&self, key: &str) -> Result<()> {
        let is_member_of = |whole: &str| {
            whole.starts_with("environments.")
                && key.strip_prefix(whole).is_some_and(|rest| rest.starts_with('.'))
        };
        match self.view.config().entries().filter(|(whole, _)| is_member_of(whole)).collect::<Vec<_>>()[..] {
            [(whole, entry)] if entry.place.is_the_users() => Err(Failure::invalid_arguments(format!(
                "{whole} is defined in {}, and one member of it in the project would replace all of it.", entry.place
            )).step("Set it there, with `trw-mcp config set --user`, or set the whole environment.")),
            _ => Ok(()),
        }
    }

    /// Trust is carried over by the very texts that were read and written, so an edit from
    /// elsewhere at the same moment gains none.
    pub(crate) fn set_config(&self, key: &str, value: &Value) -> Result<bool> {
        let project = self.project()?;
        self.check_hides_nothing(key)?;
        let trust = self.kernel.trust_store().expect("there is a project");
        let _changing = trust.begin_change();
        let edit = project.set_config(key, value)?;
        let (lock, no_packs, bundled) =
            (project.lock_file(), Lock::default(), self.kernel.bundled_manifests());
        let [before, after] = [edit.before, edit.after].map(|text| Config::from_yaml(&text));
        let [before, after] = [&before, &after].map(|config| {
            Trust::needed_by(config, lock.as_ref().as_ref().unwrap_or(&no_packs), &bundled)
        });
        Ok(trust.carry_over(&before, &after)?)
    }
}
