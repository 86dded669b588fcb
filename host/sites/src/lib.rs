//! The declared environments: comparing, copying, backing up and running commands, in a folder of
//! this machine or over the system's ssh and rsync. Who may write where is the kernel's to decide.

mod access;
mod backup;
mod commands;
mod comparison;
mod examine;
mod filter;
mod listing;
mod overlap;
mod process;
mod remote;
mod remote_listing;
mod site;
mod transfer;

pub use comparison::Comparison;
pub use examine::Check;
pub use listing::{Listing, Omission};
pub use process::Watch;
pub use site::{LOCAL, Site, Sites};
pub use transfer::Transfer;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request or the config is at fault.
    #[error("{0}")]
    Invalid(String),
    /// A step names a file that is never copied or deleted.
    #[error("{0}")]
    LeftOut(String),
    /// A program or another machine failed.
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    State(#[from] trw_state::Error),
}

impl Error {
    fn io(action: &'static str, path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Failed(format!("cannot {action} {}: {cause}", path.display()))
    }
}
