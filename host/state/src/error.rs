//! Why something on disk could not be read or written.

use std::io;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {path}: {cause}")]
    Io { action: &'static str, path: String, cause: io::Error },
    #[error("{path} leads outside the workspace, or through an absolute symbolic link")]
    Outside { path: String },
    #[error("{path} is hidden from packs: {why}")]
    Hidden { path: String, why: &'static str },
    #[error("{path} does not exist")]
    NotFound { path: String },
    #[error("{path} cannot be read: {reason}")]
    Malformed { path: String, reason: String },
    #[error("{what} is beyond the limit of {limit}")]
    TooLarge { what: String, limit: String },
    /// The request is at fault.
    #[error("{0}")]
    Invalid(String),
    /// `reason` is a short name for programs.
    #[error("{message}")]
    Refused { reason: &'static str, message: String },
    #[error("the search index failed: {0}")]
    Index(#[from] rusqlite::Error),
    #[error("the call was stopped")]
    Stopped,
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &str) -> impl FnOnce(io::Error) -> Self {
        move |cause| {
            let path = path.to_owned();
            // cap-std reports an escape as a denial that did not come from the system.
            if cause.kind() == io::ErrorKind::PermissionDenied && cause.raw_os_error().is_none() {
                Self::Outside { path }
            } else {
                Self::Io { action, path, cause }
            }
        }
    }

    pub(crate) fn malformed(path: &str, reason: impl ToString) -> Self {
        Self::Malformed { path: path.to_owned(), reason: reason.to_string() }
    }

    pub(crate) fn too_many_bytes(what: &str, limit: u64) -> Self {
        let limit = match limit >> 20 {
            0 => format!("{} KiB", limit >> 10),
            mebibytes => format!("{mebibytes} MiB"),
        };
        Self::TooLarge { what: what.to_owned(), limit }
    }
}
