//! The packs `code_navigation` and `code_risk`.

mod hint;
mod history;
mod index;
mod risk;
mod symbol;

use crate::support::*;

fn commit(project: &Project, subject: &str, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, content)| project.write(path, content));
    project.git(&["add", "--all"]);
    project.git(&["commit", "--quiet", "--message", subject]);
}

/// A client that has every tool, with no run.
fn with_all_tools(project: &Project) -> Client {
    project.start_with(|command| _ = command.args(["--tool-resolution-mode", "all"]))
}

/// Each result as `path:line`.
#[track_caller]
pub(crate) fn places(answer: &Value) -> Vec<String> {
    let results = answer["results"].as_array().expect("results").iter();
    results.map(|it| format!("{}:{}", text(&it["path"]), it["line_range"]["start"])).collect()
}
