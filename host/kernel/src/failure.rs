//! A failed call: what happened, where, and what to do next.

use std::borrow::Cow;

use serde_json::{Value, json};

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, Clone)]
pub struct Failure {
    pub code: Cow<'static, str>,
    pub message: String,
    pub next_steps: Vec<String>,
    /// Result keys that stand beside `error`.
    beside: Vec<(&'static str, Value)>,
}

macro_rules! codes {
    ($($code:ident),*) => {
        impl Failure {$(
            pub(crate) fn $code(message: impl Into<String>) -> Self {
                Self::new(stringify!($code), message)
            }
        )*}
    };
}

codes!(
    invalid_arguments,
    tool_not_in_surface,
    no_workspace,
    no_active_run,
    run_in_use,
    delivery_blocked,
    untrusted,
    pack_failed,
    limit_exceeded,
    plan_changed,
    plan_not_found,
    stage_protected,
    key_protected,
    path_protected,
    apply_in_progress,
    apply_failed,
    storage_failed,
    internal_error
);

impl Failure {
    pub(crate) fn new(code: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            next_steps: Vec::new(),
            beside: Vec::new(),
        }
    }

    pub(crate) fn step(self, step: impl Into<String>) -> Self {
        self.steps([step.into()])
    }

    pub(crate) fn steps(mut self, steps: impl IntoIterator<Item = String>) -> Self {
        self.next_steps.extend(steps);
        self
    }

    pub(crate) fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.beside.push((key, value.into()));
        self
    }

    /// `what` counts only in a trusted project.
    pub(crate) fn needs_trust(what: impl std::fmt::Display) -> Self {
        Self::untrusted(format!("{what}, and this project is not trusted as it stands."))
            .step("Ask the user to run `trw-mcp trust` in the project.")
    }

    pub fn into_json(self) -> Value {
        let error =
            json!({"code": self.code, "message": self.message, "next_steps": self.next_steps});
        [("error", error)].into_iter().chain(self.beside).collect()
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)?;
        self.next_steps.iter().try_for_each(|step| write!(f, "\n{step}"))
    }
}

impl std::error::Error for Failure {}

impl From<trw_sites::Error> for Failure {
    fn from(error: trw_sites::Error) -> Self {
        use trw_sites::Error;
        match error {
            Error::Invalid(why) => Self::invalid_arguments(why)
                .step("Correct that, or ask the user to, and call again."),
            Error::LeftOut(why) => Self::path_protected(why).step("Tell the pack's author."),
            Error::Failed(why) => {
                Self::new("unreachable", why).step("Mend that, or ask the user to, and call again.")
            }
            Error::State(error) => error.into(),
        }
    }
}

impl From<trw_state::Error> for Failure {
    fn from(error: trw_state::Error) -> Self {
        use trw_state::Error;
        let message = error.to_string();
        match error {
            Error::TooLarge { .. } => {
                Self::limit_exceeded(message).step("Make it smaller, then call again.")
            }
            Error::Refused { reason, .. } => Self::invalid_arguments(message)
                .step(
                    "Reword it and call again. Of a secret, say where it is kept, not what it is.",
                )
                .with("status", "rejected")
                .with("reason", reason),
            Error::Invalid(_) => {
                Self::invalid_arguments(message).step("Correct it and call again.")
            }
            Error::Outside { .. } => Self::storage_failed(message)
                .step("Replace the link with a real file or folder, then call again."),
            Error::Malformed { .. } => {
                Self::storage_failed(message).step("Mend the file, then call again.")
            }
            _ => Self::storage_failed(message)
                .step("Check free space and permissions, then call again."),
        }
    }
}
