//! The ways in which a pack's call can fail. Each message continues "The pack <name> ...".

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The tool's own refusal.
    #[error("refused: {message}")]
    Refused { code: String, message: String, next_steps: Vec<String> },
    #[error("did not finish within its limit of {0} s")]
    Timeout(f64),
    #[error("needed more than its limit of {0} MiB of memory")]
    Memory(u32),
    #[error("returned more than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20)]
    Output,
    #[error("held more than the limit of {MAX_HANDLES} open files, streams and timers")]
    Handles,
    #[error("was stopped, because the client has hung up")]
    Abandoned,
    #[error("crashed: {0}")]
    Crashed(String),
    #[error("returned a malformed answer: {0}")]
    Garbage(String),
    #[error("cannot be loaded: {0}")]
    Unloadable(String),
}

pub(crate) const MAX_OUTPUT_BYTES: usize = 4 << 20;
/// WASI handles live in the host's memory, outside the guest's limit, and some hold a descriptor.
pub(crate) const MAX_HANDLES: usize = 1000;

impl Fault {
    pub(crate) fn unloadable(error: impl std::fmt::Display) -> Self {
        Self::Unloadable(format!("{error:#}"))
    }
}
