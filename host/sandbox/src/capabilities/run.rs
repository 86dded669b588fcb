//! The call's run and its events.

use serde_json::Value;
use trw_manifest::{Access, Capability, ToolName};
use trw_state::runs::KernelEvent;

use super::{Imports, MAX_RECORD_BYTES, record};
use crate::bindings::trw::pack::run::{Error, Host, Info};

const MAX_PAGE_BYTES: usize = 8 << 20;

impl Host for Imports {
    fn current(&mut self) -> Result<Info, Error> {
        let (_, run) = self.scope(&Capability::Run(Access::Read))?.run()?;
        Ok(Info {
            id: run.id.to_string(),
            task: run.task.clone(),
            task_type: run.task_type.to_string(),
            objective: run.objective.clone(),
            status: run.status.clone(),
        })
    }

    fn events(&mut self, offset: u64, limit: u32) -> Result<Vec<String>, Error> {
        let (project, run) = self.scope(&Capability::Run(Access::Read))?.run()?;
        let (mut page, mut bytes) = (Vec::new(), 0);
        for event in run.events(project)?.skip(offset as usize).take(limit as usize) {
            let event = Value::Object(event?).to_string();
            bytes += event.len();
            page.push(event);
            if bytes > MAX_PAGE_BYTES {
                break;
            }
        }
        Ok(page)
    }

    fn append_event(&mut self, name: String, fields: String) -> Result<(), Error> {
        let scope = self.scope(&Capability::Run(Access::Write))?;
        let (project, run) = scope.run()?;
        if name.parse::<ToolName>().is_err() {
            return Err(Error::Invalid("An event's name is a short one in snake_case.".into()));
        }
        if KernelEvent::named(&name).is_some() {
            return Err(Error::Denied(format!("Only the kernel writes the event {name}.")));
        }
        Ok(run.log_for_pack(project, &scope.manifest.name, &name, record(&name, &fields)?)?)
    }

    fn hand_over(&mut self, directive: String, context_anchor: String) -> Result<(), Error> {
        let (project, run) = self.scope(&Capability::Run(Access::Write))?.run()?;
        if directive.len() + context_anchor.len() > MAX_RECORD_BYTES {
            return Err(Error::TooLarge(format!(
                "A note holds at most {} KiB.",
                MAX_RECORD_BYTES >> 10
            )));
        }
        Ok(run.hand_over(project, directive, context_anchor)?)
    }

    fn reserved_seconds(&mut self) -> Result<u64, Error> {
        Ok(self.scope(&Capability::Run(Access::Read))?.call.config.pin_ttl.as_secs())
    }
}
