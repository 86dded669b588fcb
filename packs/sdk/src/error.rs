//! How a tool fails.

use crate::bindings::exports::trw::pack::tools::Failure;
use crate::bindings::trw::pack::types::Error as HostError;

pub type Result<T> = std::result::Result<T, Error>;

/// A failure for the calling agent: what happened, where, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// A stable name in `snake_case`.
    pub code: String,
    pub message: String,
    pub next_steps: Vec<String>,
}

impl Error {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), next_steps: Vec::new() }
    }

    /// For arguments that fit the schema and are wrong all the same.
    pub fn invalid_arguments(message: impl Into<String>) -> Self {
        Self::new("invalid_arguments", message)
    }

    #[must_use]
    pub fn next_step(mut self, step: impl Into<String>) -> Self {
        self.next_steps.push(step.into());
        self
    }

    pub(crate) fn from_host(error: HostError) -> Self {
        match error {
            HostError::Denied(message) => Self::new("access_denied", message),
            HostError::NotFound(message) => Self::new("not_found", message),
            HostError::Invalid(message) => Self::invalid_arguments(message),
            HostError::TooLarge(message) => Self::new("limit_exceeded", message),
            HostError::NoWorkspace => Self::new("no_workspace", "This tool needs a workspace.")
                .next_step("Start the server inside a project, or with --workspace."),
            HostError::NoRun => Self::new("no_active_run", "This tool needs a run.")
                .next_step("Open one with trw_init, or pass run_id."),
            HostError::Unreachable(message) => Self::new("unreachable", message)
                .next_step("Mend what the message names, or ask the user to, then call again."),
            HostError::Failed(message) => Self::new("storage_failed", message),
        }
    }

    pub(crate) fn into_failure(self) -> Failure {
        Failure { code: self.code, message: self.message, next_steps: self.next_steps }
    }
}

/// Lets `?` pass on any library's error, as `pack_failed`.
impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new("pack_failed", error.to_string())
    }
}
