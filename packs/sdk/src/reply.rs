//! What a tool may return: any serializable struct, an [`Output`], or a [`Plan`].

use serde::Serialize;
use serde_json::Value;
use trw_manifest::Plan;

use crate::Result;
use crate::bindings::exports::trw::pack::tools::{self, Attachment, Reply};

/// A result with more than data.
#[derive(Debug, Clone)]
pub struct Output<T = Value> {
    pub data: T,
    /// Each with its media type.
    pub attachments: Vec<(String, Vec<u8>)>,
    pub failed: bool,
}

impl<T> Output<T> {
    pub fn new(data: T) -> Self {
        Self { data, attachments: Vec::new(), failed: false }
    }

    /// Adds an image, a sound or any other file, with a media type such as `image/png`.
    #[must_use]
    pub fn attach(mut self, media_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.attachments.push((media_type.to_owned(), bytes.into()));
        self
    }

    /// Marks the data as an error, where callers expect another form than [`Error`](crate::Error)'s.
    #[must_use]
    pub fn failed(self) -> Self {
        Self { failed: true, ..self }
    }
}

pub trait IntoReply {
    fn into_reply(self) -> Result<Reply>;
}

impl<T: Serialize> IntoReply for T {
    fn into_reply(self) -> Result<Reply> {
        Output::new(self).into_reply()
    }
}

impl<T: Serialize> IntoReply for Output<T> {
    fn into_reply(self) -> Result<Reply> {
        let attachments = self
            .attachments
            .into_iter()
            .map(|(media_type, bytes)| Attachment { media_type, bytes });
        Ok(Reply::Output(tools::Output {
            data: serde_json::to_string(&self.data)?,
            attachments: attachments.collect(),
            failed: self.failed,
        }))
    }
}

/// What a prompt or a resource may return.
pub trait IntoText {
    fn into_text(self) -> Output<String>;
}

impl IntoText for String {
    fn into_text(self) -> Output<String> {
        Output::new(self)
    }
}

impl IntoText for Output<String> {
    fn into_text(self) -> Self {
        self
    }
}

pub fn plan_reply(plan: Plan) -> Result<Reply> {
    Ok(Reply::Plan(serde_json::to_string(&plan)?))
}

pub fn text_reply(text: impl IntoText) -> Result<Reply> {
    let Output { data, attachments, failed } = text.into_text();
    Output { data: serde_json::json!({"text": data}), attachments, failed }.into_reply()
}
