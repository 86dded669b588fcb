//! `trw_codebase_risk_report`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_code_common::{Page, Scope};
use trw_pack::{Result, tool};

use crate::survey::Survey;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Report {
    /// Only this folder or glob.
    path: Option<String>,
    /// How many: 20 by default, 5000 at most.
    #[schemars(range(min = 1, max = 5000))]
    top_n: Option<usize>,
    offset: Option<u32>,
    repo_root: Option<String>,
}

/// Rank source files by how likely they are to need a fix, from git's history: churn, fixes, size
/// and coupling, with the reasons.
#[tool]
pub(crate) fn trw_codebase_risk_report(report: Report) -> Result<Value> {
    let survey = Survey::of(&Scope::new(report.repo_root.as_deref(), report.path.as_deref())?)?;
    let (files, page) = (survey.ranked_files(), Page::new(report.offset, report.top_n, 20));
    let shown = page.of(&files).map(|(score, file, record)| {
        let mut result = json!({"path": file.path});
        record.describe(&mut result, *score, format!("{} KB", file.size.div_ceil(1000)), "file");
        result
    });
    let mut answer = survey.answer();
    answer["n_scores"] = files.len().into();
    page.fill(&mut answer, "files", shown.collect(), files.len());
    Ok(answer)
}
