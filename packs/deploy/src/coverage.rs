//! `deploy_coverage`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::environments::{self, Environment, LOCAL};
use trw_pack::{Result, page, tool};

use crate::operations::{can_pull, can_push, can_roll_back};

const LIST_BYTES: usize = 3000;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Coverage {
    /// Count its own exclude list too.
    environment: Option<String>,
    /// Look inside this folder of the site.
    #[serde(default)]
    path: String,
    /// The next_offset of the previous page.
    #[serde(default)]
    offset: usize,
}

/// Show which local paths a push covers, which it leaves out and why, and which operations each
/// environment supports. Connects to nothing.
#[tool]
pub(crate) fn deploy_coverage(Coverage { environment, path, offset }: Coverage) -> Result<Value> {
    let (local, name) = (environments::get(LOCAL)?, environment.as_deref().unwrap_or(LOCAL));
    let coverage = environments::covered(&environments::get(name)?.name)?;
    let folder: String = path
        .split('/')
        .filter(|part| !matches!(*part, "" | "."))
        .map(|part| format!("{part}/"))
        .collect();
    let mut counts = BTreeMap::<_, usize>::new();
    for file in coverage.files.iter().filter(|file| file.starts_with(&folder)) {
        *counts
            .entry(
                file[folder.len()..]
                    .find('/')
                    .map_or(file.as_str(), |end| &file[..=folder.len() + end]),
            )
            .or_default() += 1;
    }
    let left_out: Vec<_> = coverage
        .left_out
        .iter()
        .filter(|omission| omission.path.starts_with(&folder) || folder.starts_with(&omission.path))
        .collect();
    let rows = left_out.iter().map(|omission| json!({"path": omission.path, "why": omission.why}));
    let rows = rows.chain(counts.iter().map(|(path, files)| json!({"path": path, "files": files})));
    let shown = page::fitting(rows.skip(offset), 2 * LIST_BYTES);
    let next_offset = page::next_offset(offset, shown.len(), left_out.len() + counts.len());
    let (covered, omitted): (Vec<_>, Vec<_>) =
        shown.into_iter().partition(|row| row.get("files").is_some());
    let all = environments::all()?;
    let supported = all
        .iter()
        .filter(|other| environment.is_none() || other.name == name)
        .map(|other| supported(other, &local));
    Ok(json!({
        "site": local.location,
        "files": counts.values().sum::<usize>(),
        "covered": covered,
        "left_out": omitted,
        "next_offset": next_offset,
        "environments": page::fitting(supported, LIST_BYTES),
    }))
}

fn supported(environment: &Environment, local: &Environment) -> Value {
    let verdict = |can: Result<()>, needs_a_person: bool| match can {
        Ok(()) if needs_a_person => "by a person".to_owned(),
        Ok(()) => "yes".into(),
        Err(lack) => format!("no: {}", lack.message),
    };
    let mut row = json!({"name": environment.name, "stage": environment.stage});
    if environment.name != LOCAL {
        let dump_writes = environment
            .commands
            .iter()
            .any(|command| command.name == crate::operations::DB_DUMP && !command.read_only);
        row["push"] = verdict(can_push(environment), environment.protected).into();
        row["db_pull"] = verdict(
            can_pull(environment, local),
            local.protected || (environment.protected && dump_writes),
        )
        .into();
    }
    row["rollback"] = verdict(can_roll_back(environment), environment.protected).into();
    row
}
