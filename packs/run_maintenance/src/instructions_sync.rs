//! `trw_instructions_sync`.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use trw_instructions::{FILES, file_of, has_block, with_block};
use trw_pack::{Error, Plan, Result, Step, tool, workspace};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Sync {
    /// Whose file to write, creating it if need be. Default auto: the files that have the block, or
    /// else those that exist.
    #[schemars(extend("enum" = clients()))]
    client: Option<String>,
    /// A folder of the workspace whose own instruction files are meant.
    #[serde(default)]
    target_dir: String,
    /// sub needs target_dir, which implies it.
    scope: Option<Scope>,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Scope {
    Root,
    Sub,
}

fn clients() -> Vec<&'static str> {
    ["auto", "all"].into_iter().chain(FILES.map(|(client, _)| client)).collect()
}

struct File {
    path: String,
    /// `None` if it is not there.
    text: Result<Option<String>>,
}

impl File {
    fn read(path: String) -> Self {
        // Not decoded leniently: every byte outside the block must go back as it came.
        let text = match workspace::read(&path) {
            Ok(bytes) => String::from_utf8(bytes)
                .ok()
                .filter(|text| !text.contains('\0'))
                .map(Some)
                .ok_or_else(|| Error::invalid_arguments("it is not UTF-8 text")),
            Err(error) if error.code == "not_found" => Ok(None),
            Err(error) => Err(error),
        };
        Self { path, text }
    }

    fn content(&self) -> Option<&str> {
        self.text.as_ref().ok()?.as_deref()
    }

    /// What it should hold, unless it does.
    fn synced(&self) -> Result<Option<String>> {
        let old = self.text.clone()?.unwrap_or_default();
        Ok(Some(with_block(&old)?).filter(|new| *new != old))
    }
}

/// Plan to bring the marked TRW block up to date in CLAUDE.md, AGENTS.md and other clients'
/// instruction files. Nothing outside the markers changes.
#[tool(plan)]
pub(crate) fn trw_instructions_sync(sync: Sync) -> Result<Plan> {
    let (mut steps, mut files, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for file in without_links(sync.files()?)? {
        let (synced, path) = (file.synced(), &file.path);
        files.push(match synced {
            Ok(None) => json!({"path": path, "status": "up_to_date"}),
            Ok(Some(content)) => {
                steps.push(Step::WriteFile { path: path.clone(), content });
                json!({"path": path, "status": if file.content().is_some() { "update" } else { "create" }})
            }
            Err(Error { message, .. }) => {
                problems.push(format!("{path} was left alone: {}.", message.trim_end_matches('.')));
                json!({"path": path, "status": "skipped", "reason": message})
            }
        });
    }
    if files.is_empty() {
        return Err(Error::new("not_found", "There is no instruction file to update.")
            .next_step("Name a client, such as claude-code or codex, to have its file created."));
    }
    if problems.len() == files.len() {
        return Err(Error::new("cannot_sync", problems.join(" "))
            .next_step("Mend the file. For one that git ignores, ask the user to run `trw-mcp update-project`."));
    }
    let (status, summary) = match (steps.len(), problems.len()) {
        (0, 0) => ("up_to_date", "The TRW block is up to date".to_owned()),
        (count, 0) => ("planned", format!("Set the TRW block in {count} of {} files", files.len())),
        (count, _) => (
            "partial",
            format!(
                "Set the TRW block in {count} of {} files. {}",
                files.len(),
                problems.join(" ")
            ),
        ),
    };
    Ok(Plan::new(summary, steps).with("status", status).with("files", files))
}

impl Sync {
    fn files(&self) -> Result<Vec<File>> {
        let folder = workspace::relative(&self.target_dir)?;
        if self.scope == Some(Scope::Sub) && folder.is_empty() {
            return Err(Error::invalid_arguments("The scope sub needs a folder.")
                .next_step("Pass target_dir."));
        }
        let client = self.client.as_deref().unwrap_or("auto");
        let names: BTreeSet<_> = file_of(client)
            .map_or_else(|| FILES.map(|(_, file)| file).into(), |file| [file].into());
        let path = |name| format!("{folder}/{name}").trim_start_matches('/').to_owned();
        let mut files: Vec<_> = names.into_iter().map(path).map(File::read).collect();
        if client == "auto" {
            let is_marked = |file: &File| file.content().is_some_and(has_block);
            let any_is_marked = files.iter().any(is_marked);
            files.retain(|file| {
                file.text.is_err()
                    || is_marked(file)
                    || (!any_is_marked && file.content().is_some())
            });
        }
        Ok(files)
    }
}

/// `CLAUDE.md` is often a link to `AGENTS.md`. A link can be read, and is not listed.
fn without_links(mut files: Vec<File>) -> Result<Vec<File>> {
    let listed = workspace::list_files()?;
    let is_listed = |file: &File| listed.iter().any(|other| other.path == file.path);
    let real: Vec<_> = files
        .iter()
        .filter(|file| is_listed(file))
        .filter_map(File::content)
        .map(str::to_owned)
        .collect();
    files.retain(|file| {
        is_listed(file) || !real.iter().any(|text| Some(text.as_str()) == file.content())
    });
    Ok(files)
}
