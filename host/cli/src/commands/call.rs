//! `trw-mcp call`: the command-line door.

use std::io::{IsTerminal, stderr};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde_json::Value;
use trw_kernel::{Door, Failure, Kernel, Request, UnknownTool, Writes};
use trw_manifest::Object;
use trw_sandbox::{Output, Progress};
use trw_state::to_yaml;

use super::{confirm, harmless, plan_text, printable, say};
use crate::launch::{Launch, report_problems};

const FAILED: i32 = 1;
const MISUSED: i32 = 2;
const REFUSED: i32 = 3;
const UNCONFIRMED: i32 = 4;

#[derive(clap::Args)]
#[command(
    subcommand_required = true,
    arg_required_else_help = true,
    disable_help_subcommand = true,
    subcommand_value_name = "TOOL",
    subcommand_help_heading = "Tools",
    after_help = "Exit status: 0 done; 1 the tool failed; 2 wrong arguments; 3 refused by a guard; 4 a plan was not confirmed."
)]
pub(crate) struct Call {
    /// Print the result as an MCP client gets it
    #[arg(long, global = true)]
    json: bool,
    /// Arguments as one JSON object, beside those given as flags
    #[arg(long, global = true, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Object>(text))]
    args: Option<Object>,
    /// Apply a plan without asking
    #[arg(short, long, global = true)]
    yes: bool,
    /// Show a plan and apply nothing; a tool that records is refused
    #[arg(id = "dry run of a call", long = "dry-run", global = true)]
    dry_run: bool,
    #[arg(skip)]
    pub(crate) tool: String,
    #[arg(skip)]
    pub(crate) flagged: Object,
}

impl Call {
    pub(crate) async fn run(mut self, launch: &Launch) -> Result<i32> {
        let kernel = launch.settled(Door::CommandLine, Writes::On)?;
        kernel.reload().await?;
        report_problems(&kernel)?;
        let only_reads = kernel
            .catalog()
            .iter()
            .any(|tool| tool.name.as_str() == self.tool && tool.hints().is_read_only);
        if self.dry_run && !only_reads {
            eprintln!(
                "trw-mcp: {} writes at once and has no plan to show, so it was not called",
                self.tool
            );
            return Ok(MISUSED);
        }
        let mut arguments = self.args.take().unwrap_or_default();
        arguments.append(&mut self.flagged);
        let request = Request {
            tool: self.tool.clone(),
            arguments,
            caller: kernel.caller(None),
            turn: kernel.turn(),
            progress: progress(),
            roots: Vec::new(),
        };
        let outcome =
            kernel.call(request).await.map_err(|UnknownTool(message)| anyhow!(message))?.outcome;
        let id = outcome
            .as_ref()
            .ok()
            .and_then(|output| output.data.get("plan")?.as_str().map(str::to_owned));
        match id.and_then(|id| Some((kernel.whole_plan(&id)?, id))) {
            Some((envelope, id)) => Ok(self.settle(&kernel, &id, &envelope, outcome).await),
            None => Ok(self.print(outcome)),
        }
    }

    /// Standard output gets one result: the plan's or, if that is applied, the outcome.
    async fn settle(
        &self,
        kernel: &Arc<Kernel>,
        id: &str,
        envelope: &Value,
        planned: Result<Output, Failure>,
    ) -> i32 {
        let text = plan_text::of(id, envelope);
        if !self.json {
            say!("{text}");
        } else if !self.dry_run && !self.yes {
            eprintln!("{text}");
        }
        let status = match (self.dry_run, || confirm("Apply this plan?", self.yes)) {
            (true, _) => 0,
            (false, ask) => match ask() {
                Ok(()) => {
                    return self.print(
                        kernel.apply(id, kernel.caller(None), kernel.turn(), progress()).await,
                    );
                }
                Err(refusal) => {
                    eprintln!("trw-mcp: {refusal}");
                    UNCONFIRMED
                }
            },
        };
        if self.json {
            self.print(planned);
        }
        status
    }

    fn print(&self, outcome: Result<Output, Failure>) -> i32 {
        let status = outcome
            .as_ref()
            .map_or_else(status_of, |output| if output.failed { FAILED } else { 0 });
        if stderr().is_terminal() {
            eprint!("\r\x1b[K");
        }
        match outcome {
            Ok(output) if self.json => say!("{}", Value::Object(output.data)),
            Err(failure) if self.json => say!("{}", failure.into_json()),
            Ok(Output { data, attachments, .. }) => {
                say!("{}", harmless(to_yaml(&data).trim_end()));
                for attachment in attachments {
                    say!(
                        "# and {} bytes of {}, for an MCP client to show",
                        attachment.bytes.len(),
                        printable(&attachment.media_type, 80)
                    );
                }
            }
            Err(failure) => {
                eprintln!("trw-mcp: {}: {}", failure.code, harmless(&failure.to_string()))
            }
        }
        status
    }
}

fn status_of(failure: &Failure) -> i32 {
    match &*failure.code {
        "invalid_arguments" => MISUSED,
        "tool_not_in_surface"
        | "untrusted"
        | "run_in_use"
        | "delivery_blocked"
        | "plan_changed"
        | "path_protected"
        | "access_denied"
        | "apply_in_progress"
        | "invalid_config" => REFUSED,
        _ => FAILED,
    }
}

fn progress() -> Option<Progress> {
    let show = |_, _, message: String| eprint!("\r\x1b[K{}", printable(&message, 78));
    stderr().is_terminal().then(|| Arc::new(show) as Progress)
}
