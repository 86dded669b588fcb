//! One call's situation: its view, its caller and the run that it acts on.

use std::sync::Arc;
use std::time::Instant;

use trw_manifest::ToolName;
use trw_state::runs::{Run, RunId};
use trw_state::{Holder, Project};

use crate::failure::Result;
use crate::gate::Demands;
use crate::grants::Grant;
use crate::surface::{Masked, RunKind, Surface};
use crate::text::{clip, some_of};
use crate::view::View;
use crate::{Caller, Door, Failure, Kernel, Tool};

#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) kernel: Arc<Kernel>,
    pub(crate) view: Arc<View>,
    pub(crate) caller: Caller,
    /// The run named by `run_id`, else the pinned one.
    pub(crate) run: Result<Option<Arc<Run>>>,
    pub(crate) run_was_named: bool,
    /// A check of the run that was sent earlier has not ended, or ended unrecorded.
    pub(crate) awaits_check: bool,
}

impl Context {
    pub(crate) fn new(
        kernel: &Arc<Kernel>,
        view: Arc<View>,
        caller: Caller,
        named: Option<&RunId>,
    ) -> Self {
        let mut context = Self {
            kernel: kernel.clone(),
            view,
            caller,
            run: Ok(None),
            run_was_named: named.is_some(),
            awaits_check: false,
        };
        context.run = match named {
            Some(id) => context.named_run(id).map(Some),
            None if kernel.solo.is_some() => Ok(None),
            None => context.open_runs().and_then(|mut open| open.next().transpose()),
        };
        if matches!(context.run, Ok(None)) {
            context.run =
                context.candidates().map(|mut runs| runs.pop().filter(|_| runs.is_empty()));
        }
        context
    }

    /// The active runs, among which a person who has named none is taken to mean the only one.
    fn candidates(&self) -> Result<Vec<Arc<Run>>> {
        let project = self
            .view
            .project()
            .filter(|_| self.kernel.door == Door::CommandLine && self.kernel.solo.is_none());
        let Some(project) = project else { return Ok(Vec::new()) };
        let mut runs = project.runs(self.view.config()).unfinished(usize::MAX)?.runs;
        runs.retain(|run| !run.is_abandoned());
        Ok(runs)
    }

    /// Why a call from the command line has no run, if that is because there are several.
    pub(crate) fn ambiguity(&self) -> Option<Failure> {
        let runs =
            self.candidates().ok().filter(|runs| runs.len() > 1 && matches!(self.run, Ok(None)))?;
        let named = runs.iter().map(|run| format!("{} ({})", run.id, run.task));
        Some(
            Failure::no_active_run(format!("Several runs are active: {}.", some_of(named, 20)))
                .step("Name one with --run-id."),
        )
    }

    /// After a wait: the same run, as it and the config are now.
    pub(crate) fn refreshed(&self) -> Self {
        let run = self.run.as_ref().ok().and_then(Option::as_ref).map(|run| &run.id);
        Self {
            run_was_named: self.run_was_named,
            ..Self::new(&self.kernel, self.kernel.view(), self.caller.clone(), run)
        }
    }

    pub(crate) fn with_run(&self, run: Arc<Run>) -> Self {
        Self { run: Ok(Some(run)), ..self.clone() }
    }

    pub(crate) fn project(&self) -> Result<&Project> {
        self.view.project().map(Arc::as_ref).ok_or_else(|| {
            Failure::no_workspace("The server was started in the home folder or /, outside any project.")
                .step("Start the client in a project, or give the server --workspace DIR or TRW_PROJECT_ROOT.")
        })
    }

    fn named_run(&self, id: &RunId) -> Result<Arc<Run>> {
        self.project()?.runs(self.view.config()).find(id)?.ok_or_else(|| {
            Failure::invalid_arguments(format!("There is no run {id} in this workspace."))
                .step("trw_session_start lists the runs that can be resumed.")
        })
    }

    /// The caller's unfinished runs, the pinned one first.
    pub(crate) fn open_runs(&self) -> Result<impl Iterator<Item = Result<Arc<Run>>>> {
        let project = self.view.project();
        let pins = project.map(|project| project.pins().current()).transpose()?;
        let ids: Vec<_> = pins
            .iter()
            .zip(self.caller.pin_key())
            .flat_map(|(pins, key)| pins.open_runs(key))
            .collect();
        let runs = ids
            .into_iter()
            .filter_map(move |id| project?.runs(self.view.config()).find(&id).transpose());
        Ok(runs.filter(|run| !run.as_ref().is_ok_and(|run| run.is_finished())).map(|run| Ok(run?)))
    }

    pub(crate) fn optional_run(&self) -> Result<Option<&Arc<Run>>> {
        self.run.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    pub(crate) fn open_run(&self) -> Option<&Arc<Run>> {
        self.run.as_ref().ok()?.as_ref().filter(|run| !run.is_finished())
    }

    pub(crate) fn unfinished_run(&self) -> Result<&Arc<Run>> {
        let run = self.optional_run()?.ok_or_else(|| {
            self.ambiguity().unwrap_or_else(|| Failure::no_active_run("No run is open in this session, and the call has no run_id.")
                .step("Open one with trw_init, or resume one that trw_session_start lists with trw_adopt_run."))
        })?;
        if run.is_finished() { Err(finished(run)) } else { Ok(run) }
    }

    /// The call's run, if it is unfinished and no other process is working on it.
    pub(crate) fn run_for_writing(&self) -> Result<(&Project, &Arc<Run>)> {
        let (project, run) = (self.project()?, self.unfinished_run()?);
        let pins = project.pins();
        match pins.holder(&*pins.current()?, &run.id) {
            Some(holder) if self.is_in_the_way(&holder, project, run) => {
                return Err(in_use(run, &holder));
            }
            Some(holder)
                if self.caller.pin_key().is_some_and(|key| key.as_str() == holder.session)
                    && !holder.process_is_alive =>
            {
                pins.revive(&self.caller.session)?;
            }
            _ => {}
        }
        if run.is_abandoned() {
            run.reopen(project)?;
        }
        Ok((project, run))
    }

    /// Whether `holder` is another session, in another process, and still at work.
    pub(crate) fn is_in_the_way(&self, holder: &Holder, project: &Project, run: &Run) -> bool {
        holder.process_is_alive
            && !holder.in_this_process
            && holder.session != self.caller.session.as_str()
            && run.idle_for(project) < self.view.config().pin_ttl
    }

    /// Lets `visit` see, and renew, the grants that apply to this call.
    pub(crate) fn grants<T>(&self, visit: impl FnMut(&mut Grant) -> T) -> Vec<T> {
        let run = self.open_run().map(|run| &run.id);
        self.kernel
            .grants
            .lock()
            .live(&self.caller.session, run, Instant::now())
            .map(visit)
            .collect()
    }

    pub(crate) fn surface(&self) -> Surface<'_> {
        let config = self.view.config();
        let run = match self.open_run() {
            Some(run) => RunKind::Open {
                task_type: &run.task_type,
                is_gated: Demands::of_run(&self.view, run).is_gated(),
            },
            None if self.run.is_err() => RunKind::Unreadable,
            None => RunKind::None,
        };
        Surface { config, run, granted: self.grants(|grant| grant.tool.clone()) }
    }

    pub(crate) fn visible_tools(&self) -> Vec<Arc<Tool>> {
        self.surface().tools(&self.view.catalog)
    }

    /// What `tools/list` gives. For a stateless caller that depends on the config alone.
    pub(crate) fn listed_tools(&self) -> Vec<Arc<Tool>> {
        match self.caller.pin_key() {
            Some(_) => self.visible_tools(),
            None => Surface::ungranted(self.view.config(), RunKind::None).tools(&self.view.catalog),
        }
    }

    pub(crate) fn explain(&self, tool: &ToolName, masked: Masked) -> Failure {
        let (why, step): (String, String) = match masked {
            Masked::Denied => (
                "is denied by deny_tools in the config".into(),
                "Do without it, or ask the user.".into(),
            ),
            Masked::Disabled => (
                "is in a pack that the config switches off".into(),
                "Do without it, or ask the user.".into(),
            ),
            Masked::ConfigBroken => (
                "is withheld, because the config cannot be read".into(),
                "Mend what trw_status lists under config_problems.".into(),
            ),
            Masked::RunUnreadable => {
                let cause = self.run.as_ref().err().map(|failure| failure.message.as_str());
                (
                    format!("is withheld, because {}", cause.unwrap_or_default()),
                    "Mend that file, or open a new run with trw_init.".into(),
                )
            }
            Masked::NotSelected => (
                match self.open_run() {
                    Some(run) => format!("is not among the tools of a {} run", run.task_type),
                    None => {
                        "is not available without a run; pass run_id, or open one with trw_init"
                            .into()
                    }
                },
                format!(
                    r#"Unlock it: trw_request_tool_access {{"tool_name": "{tool}", "reason": "..."}}"#
                ),
            ),
        };
        Failure::tool_not_in_surface(format!("{tool} {why}.")).step(step)
    }
}

impl View {
    /// The tool that an argument names.
    pub(crate) fn named_tool(&self, name: &str) -> Result<&Arc<Tool>> {
        self.catalog.tool(name).ok_or_else(|| {
            self.untrusted(name).unwrap_or_else(|| {
                Failure::invalid_arguments(self.no_such_tool(name))
                    .step("trw_find_tools searches every tool.")
            })
        })
    }

    pub(crate) fn untrusted(&self, tool: &str) -> Option<Failure> {
        let pack = self.withheld.get(tool)?;
        Some(Failure::needs_trust(format!("{tool} is in the outside pack {pack}")))
    }

    pub(crate) fn no_such_tool(&self, name: &str) -> String {
        let hint = self.catalog.nearest(name).map(|near| format!(" Did you mean {near}?"));
        format!("There is no tool {}.{}", clip(name, 100), hint.unwrap_or_default())
    }
}

pub(crate) fn finished(run: &Run) -> Failure {
    Failure::no_active_run(format!("The run {} is already {}.", run.id, run.status))
        .step(format!(r#"Open a new run with trw_init, or reopen it: trw_adopt_run {{"run_id": "{}", "force": true}}"#, run.id))
}

pub(crate) fn in_use(run: &Run, holder: &Holder) -> Failure {
    Failure::run_in_use(format!("The run {} is open in another process, as session {}.", run.id, holder.session))
        .step(format!(r#"Open your own with trw_init, or take it over: trw_adopt_run {{"run_id": "{}", "force": true}}"#, run.id))
}
