//! The places declared under `environments`. Needs
//! [`Capability::Environments`](crate::Capability::Environments).

pub use trw_manifest::{Applied, AppliedStep, Outcome};

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::environments;
pub use crate::bindings::trw::pack::environments::{
    Check, Command, Coverage, Differences, Environment, Omission,
};
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::environments;
use crate::{Error, Result};

/// The site in the workspace, from which files are pushed.
pub const LOCAL: &str = "local";

/// Sorted by name. [`LOCAL`] is always among them.
pub fn all() -> Result<Vec<Environment>> {
    environments::all().map_err(Error::from_host)
}

pub fn get(name: &str) -> Result<Environment> {
    let all = all()?;
    all.iter().find(|environment| environment.name == name).cloned().ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|environment| environment.name.as_str()).collect();
        Error::invalid_arguments(format!(
            "There is no environment {name:.80}; there are {}.",
            names.join(", ")
        ))
        .next_step("The user declares environments in .trw/config.yaml.")
    })
}

/// Looks for the programs, the connection, the folder and each declared command.
pub fn examine(name: &str) -> Result<Vec<Check>> {
    environments::examine(name).map_err(Error::from_host)
}

/// The local files that a push to `name` may send, and those that it leaves out.
pub fn covered(name: &str) -> Result<Coverage> {
    environments::covered(name).map_err(Error::from_host)
}

/// How the files of `name` differ from the local ones.
pub fn compare(name: &str) -> Result<Differences> {
    environments::compare(name).map_err(Error::from_host)
}

/// The plans that were applied in this workspace, newest first. They are read as they are needed.
pub fn journal() -> impl Iterator<Item = Result<Applied>> {
    let (mut before, mut page) = (u64::MAX, Vec::<String>::new().into_iter());
    std::iter::from_fn(move || {
        if page.len() == 0 {
            match environments::journal(std::mem::take(&mut before), 16) {
                Ok(next) => page = next.into_iter(),
                Err(error) => return Some(Err(Error::from_host(error))),
            }
        }
        let applied = serde_json::from_str::<Applied>(&page.next()?);
        Some(applied.inspect(|applied| before = applied.number).map_err(Error::from))
    })
}

impl Environment {
    pub fn command(&self, name: &str) -> Option<&Command> {
        self.commands.iter().find(|command| command.name == name)
    }
}
