//! A failed call: what happened, where, and what to do next.

use std::borrow::Cow;

use serde_json::{Value, json};

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, Clone)]
pub struct Failure {
    code: Cow<'static, str>,
    pub message: String,
    next_steps: Vec<String>,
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

    pub fn into_json(self) -> Value {
        let error =
            json!({"code": self.code, "message": self.message, "next_steps": self.next_steps});
        [("error", error)].into_iter().chain(self.beside).collect()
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
