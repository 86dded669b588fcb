//! What a client can read without calling a tool.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};
use trw_manifest::{Effect, Object, ResourceSpec};
use trw_sandbox::{Attachment, Output};
use trw_state::learnings::Query;
use trw_state::to_yaml;

use crate::call::blocking;
use crate::context::Context;
use crate::failure::Result;
use crate::text::clip;
use crate::tools::report;
use crate::{Caller, Failure, Kernel, plans};

/// Of a resource or a prompt.
pub struct Content {
    pub text: String,
    pub media_type: String,
    pub attachments: Vec<Attachment>,
}

struct Resource {
    uri: &'static str,
    name: &'static str,
    description: &'static str,
    media_type: &'static str,
    text: fn(&Context) -> Result<String>,
}

const RESOURCES: &[Resource] = &[
    Resource {
        uri: "trw://run/state",
        name: "run",
        description: "Your open run, with its objective and last checkpoint",
        media_type: "text/plain",
        text: run_state,
    },
    Resource {
        uri: "trw://learnings/summary",
        name: "learnings",
        description: "The project's most important learnings",
        media_type: "text/markdown",
        text: learnings_summary,
    },
    Resource {
        uri: "trw://framework/config",
        name: "config",
        description: "The config in effect, without secrets",
        media_type: "text/plain",
        text: |context| Ok(to_yaml(&context.view.config().to_public_json())),
    },
];

impl Kernel {
    /// The kernel's, and those of every enabled pack.
    pub fn resources(&self) -> Vec<ResourceSpec> {
        let own = RESOURCES.iter().filter(|_| self.solo.is_none()).map(|resource| ResourceSpec {
            uri: resource.uri.into(),
            name: resource.name.into(),
            description: resource.description.into(),
            media_type: resource.media_type.into(),
        });
        own.chain(self.view().offered_packs().flat_map(|pack| pack.manifest().resources.clone()))
            .collect()
    }

    /// `None` if there is no such resource.
    pub async fn read(self: &Arc<Self>, uri: &str, caller: Caller) -> Result<Option<Content>> {
        self.turn().wait().await;
        let context = Context::new(self, self.view(), caller, None);
        let plain = |text, media_type: &str| Content {
            text,
            media_type: media_type.into(),
            attachments: Vec::new(),
        };
        if let Some(id) = uri.strip_prefix(plans::URI_PREFIX) {
            return Ok(self.whole_plan(id).map(|plan| plain(plan.to_string(), "application/json")));
        }
        if let Some(resource) =
            RESOURCES.iter().find(|resource| resource.uri == uri && self.solo.is_none())
        {
            return Ok(Some(plain(
                blocking(move || (resource.text)(&context)).await?,
                resource.media_type,
            )));
        }
        let offer = context.view.offer(|pack| pack.resources.iter().find(|spec| spec.uri == uri));
        let Some((pack, spec)) = offer else { return Ok(None) };
        let call = context.call_of(pack, format!("resource:{uri}"), Effect::Read, Object::new())?;
        Content::of(context.output(pack, call).await?, &spec.media_type).map(Some)
    }
}

impl Content {
    pub(crate) fn of(
        Output { mut data, attachments, .. }: Output,
        media_type: &str,
    ) -> Result<Self> {
        match data.remove("text") {
            Some(Value::String(text)) => {
                Ok(Self { text, media_type: media_type.into(), attachments })
            }
            _ => Err(Failure::pack_failed("The pack's answer has no `text`.")
                .step("Tell the pack's author.")),
        }
    }
}

fn run_state(context: &Context) -> Result<String> {
    let state = context.optional_run()?.map(|run| report::run(context, run, 4000)).transpose()?;
    Ok(to_yaml(&state.unwrap_or_else(|| json!({"status": "no_active_run"}))))
}

fn learnings_summary(context: &Context) -> Result<String> {
    let found = context.project()?.memory().search(&Query { limit: 25, ..Query::active() })?;
    let mut text = format!(
        "# Learnings\n\nThe best {} of {}.\n\n",
        found.learnings.len(),
        found.total_available
    );
    for learning in found.learnings {
        // On one line, so that a summary cannot start a heading or an entry of its own.
        let entry = format!(
            "{} (impact {:.2}): {}",
            learning.id,
            learning.impact,
            clip(&learning.summary, 300)
        );
        writeln!(text, "- {}", entry.split_whitespace().collect::<Vec<_>>().join(" "))
            .expect("writing to a string");
    }
    Ok(text)
}
