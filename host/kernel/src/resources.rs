//! What a client can read without calling a tool.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::json;
use trw_state::learnings::Query;
use trw_state::to_yaml;

use crate::call::blocking;
use crate::context::Context;
use crate::failure::Result;
use crate::text::clip;
use crate::tools::report;
use crate::{Caller, Kernel};

pub struct Resource {
    pub uri: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub media_type: &'static str,
    text: fn(&Context) -> Result<String>,
}

pub const RESOURCES: &[Resource] = &[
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
    pub async fn read(
        self: &Arc<Self>,
        resource: &'static Resource,
        caller: Caller,
    ) -> Result<String> {
        self.turn().wait().await;
        let context = Context::new(self, self.view(), caller, None);
        blocking(move || (resource.text)(&context)).await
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
