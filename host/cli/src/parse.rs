//! Reads the command line. The flags of a tool and of `--pack` come from the catalog, which in turn
//! depends on `--workspace` and `--pack`, so those two are looked for first.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches, Parser};
use serde_json::Value;
use trw_kernel::Tool;
use trw_manifest::Manifest;

use crate::args::{Args, Command};
use crate::commands::harmless;
use crate::flags;
use crate::launch::Launch;

const SETTING: &str = "setting:";

pub(crate) async fn arguments() -> Result<Args> {
    let words: Vec<_> = std::env::args_os().take_while(|word| word != "--").collect();
    let pack = value_of("--pack", &words).map(|pack| pack.to_string_lossy().into_owned());
    if pack.is_none() && words.iter().all(|word| word != "call") {
        return Ok(Args::parse());
    }
    let mut early = Launch::default();
    (early.workspace, early.pack) = (value_of("--workspace", &words).map(Into::into), pack);
    let kernel = early.settled_kernel()?;
    let (manifest, tools) = (kernel.solo_manifest().await?, kernel.catalog());

    let matches = command(&tools, manifest.as_ref()).get_matches();
    let mut args = Args::from_arg_matches(&matches)?;
    if let Some(manifest) = manifest {
        args.launch.settings = settings(&manifest, &matches)?;
        args.launch.workspace_markers = manifest.workspace_markers;
    }
    if let (Some(Command::Call(call)), Some((name, matches))) =
        (&mut args.command, matches.subcommand_matches("call").and_then(|call| call.subcommand()))
    {
        call.tool = name.to_owned();
        let schema =
            tools.iter().find(|tool| tool.name.as_str() == name).map(|tool| &tool.input_schema);
        let given = schema.into_iter().flat_map(|schema| flags::given(schema, "", matches));
        call.flagged = given.map(|(name, _, value)| (name, value)).collect();
    }
    Ok(args)
}

/// The whole command line, with each tool under `call`.
pub(crate) fn command(tools: &[Arc<Tool>], pack: Option<&Manifest>) -> clap::Command {
    let of_tools = tools.iter().map(|tool| {
        clap::Command::new(tool.name.to_string())
            .about(harmless(tool.summary()))
            .long_about(harmless(&tool.description))
            .args(flags::of_schema(&tool.input_schema, ""))
    });
    let has_flag = |flag: Option<&str>| {
        of_tools.clone().any(|tool| tool.get_arguments().any(|arg| arg.get_long() == flag))
    };
    let of_settings = pack
        .and_then(|pack| pack.settings.as_ref())
        .into_iter()
        .flat_map(|schema| flags::of_schema(schema, SETTING));
    // One that a tool has too is the setting's only before `call`.
    let of_settings = of_settings
        .map(|arg| (has_flag(arg.get_long()), arg))
        .map(|(is_shared, arg)| arg.global(!is_shared).help_heading("Settings of the pack"));
    Args::command()
        .args(of_settings)
        .mut_subcommand("call", |call| call.subcommands(of_tools.clone()))
}

fn value_of(flag: &str, words: &[OsString]) -> Option<OsString> {
    words.iter().enumerate().rev().find_map(|(index, word)| {
        match word.to_str()?.strip_prefix(flag)? {
            "" => words.get(index + 1).cloned(),
            rest => Some(rest.strip_prefix('=')?.into()),
        }
    })
}

/// In the form of [`Launch::settings`]. A folder that is typed begins at the working directory.
fn settings(pack: &Manifest, matches: &clap::ArgMatches) -> Result<Vec<(String, String, String)>> {
    let given = pack.settings.iter().flat_map(|schema| flags::given(schema, SETTING, matches));
    let settings = given.map(|(name, flag, mut value)| {
        if pack.dirs().any(|dir| dir.setting == name) {
            let paths = if let Value::Array(paths) = &mut value {
                paths
            } else {
                std::slice::from_mut(&mut value)
            };
            for path in paths
                .iter_mut()
                .filter(|path| path.as_str().is_some_and(|path| !path.starts_with('~')))
            {
                let absolute = std::path::absolute(Path::new(path.as_str().unwrap_or_default()))
                    .with_context(|| format!("--{flag}"))?;
                *path = absolute.to_string_lossy().into();
            }
        }
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Ok((format!("packs.{}.settings.{name}", pack.name), flag, text))
    });
    settings.collect()
}
