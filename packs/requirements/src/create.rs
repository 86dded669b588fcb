//! `trw_prd_create`.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use trw_pack::{Error, Plan, Result, Step, host, tool, workspace};

use crate::document::{clipped, one_line};
use crate::request::{Request, sentences};
use crate::topic::{EXPECTED, Topic};
use crate::{id, markdown};

const TEMPLATE: &str = include_str!("template.md");
const DEFAULT_FOLDER: &str = "docs/requirements-aare-f/prds";

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Settings {
    /// The folder of requirement documents.
    prds_relative_path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Create {
    /// The request, in at most 100,000 characters. Its list items and its sentences with must, shall
    /// or should become FR-001 and so on.
    #[schemars(length(max = 100_000))]
    input_text: String,
    /// Default: how the request begins.
    #[serde(default)]
    #[schemars(length(max = 200))]
    title: String,
    /// Letters and digits, as in PRD-CORE-001. Default CORE.
    category: Option<String>,
    /// Default P1.
    #[schemars(extend("enum" = ["P0", "P1", "P2", "P3"]))]
    priority: Option<String>,
    /// The lowest number to take. Default: the one after the category's highest.
    #[schemars(range(min = 1, max = 999_999))]
    sequence: Option<u32>,
    /// Such as low, medium, high or critical.
    #[serde(default)]
    #[schemars(length(max = 40))]
    risk_level: String,
    /// How each requirement is verified.
    #[serde(default)]
    verification_mappings: Vec<Mapping>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mapping {
    requirement_id: String,
    #[serde(default)]
    acceptance_criteria: Vec<String>,
    /// Such as test or inspection.
    method: Option<String>,
    /// Such as a test's path.
    evidence: Option<String>,
}

/// Plan a new requirements document from a request: twelve sections, with its requirements numbered.
/// The plan carries the whole text; apply it, or write the file yourself, then fill in the rest.
#[tool(plan)]
pub(crate) fn trw_prd_create(create: Create) -> Result<Plan> {
    let Some(opening) = markdown::blocks(&create.input_text).into_iter().next() else {
        return Err(Error::invalid_arguments("input_text is empty.")
            .next_step("Say what is wanted, and why."));
    };
    let title = match one_line([create.title.as_str()]) {
        title if title.is_empty() => clipped(
            sentences(&one_line([opening.text.as_str()]))[0].trim_end_matches([':', '.']),
            80,
        ),
        title => title,
    };
    let (id, path) = create.place()?;
    let request = Request::read(&create.input_text);
    let (criteria, traces) = create.verification(&request.requirements)?;
    let section = |topic| lines(request.lines_on(topic));
    let quoted =
        create.input_text.trim().lines().map(|line| format!("> {line}").trim_end().to_owned());
    let content = filled(&[
        ("id", id.clone()),
        ("quoted_title", json!(title).to_string()),
        ("title", title.clone()),
        ("priority", create.priority.unwrap_or("P1".into())),
        ("risk_level", json!(create.risk_level.trim()).to_string()),
        ("request", lines(quoted)),
        ("goals", section(Topic::Goals)),
        ("non_goals", section(Topic::Scope)),
        ("users", section(Topic::Users)),
        ("requirements", section(Topic::Functional)),
        ("qualities", section(Topic::Qualities)),
        ("criteria", lines(request.lines_on(Topic::Acceptance).chain(criteria))),
        ("metrics", section(Topic::Metrics)),
        ("constraints", section(Topic::Constraints)),
        ("risks", section(Topic::Risks)),
        ("questions", section(Topic::Questions)),
        ("traces", traces),
    ]);
    Ok(Plan::new(
        format!("Create {id}: {title}"),
        vec![Step::WriteFile { path: path.clone(), content }],
    )
    .undo(format!("Delete {path}."))
    .with("prd_id", id)
    .with("output_path", path)
    .with("sections_generated", EXPECTED.len()))
}

impl Create {
    /// An id that no document has, and its file.
    fn place(&self) -> Result<(String, String)> {
        let category = self.category.as_deref().unwrap_or("CORE").trim().to_ascii_uppercase();
        if !(1..=20).contains(&category.len())
            || !category.chars().all(|c| c.is_ascii_alphanumeric())
        {
            return Err(Error::invalid_arguments("category must be 1 to 20 letters and digits.")
                .next_step("Pass one such as CORE, INFRA or FIX."));
        }
        let folder = host::settings::<Settings>()?.prds_relative_path;
        let advised = |error: Error| {
            error.next_step(
                "Set prds_relative_path to a folder of the workspace that git does not ignore.",
            )
        };
        let folder =
            workspace::relative(folder.as_deref().unwrap_or(DEFAULT_FOLDER)).map_err(advised)?;
        let prefix = format!("PRD-{category}-");
        let number_of = |path: &str| {
            let name = path.rsplit('/').next()?.to_ascii_uppercase();
            name.strip_prefix(&prefix)?
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse::<u32>()
                .ok()
        };
        // In any folder: a document that was moved to an archive keeps its id.
        let taken: HashSet<u64> = workspace::list_files()?
            .iter()
            .filter_map(|file| number_of(&file.path))
            .map(u64::from)
            .collect();
        let mut number = self
            .sequence
            .map_or_else(|| taken.iter().max().map_or(1, |highest| highest + 1), u64::from);
        loop {
            let id = format!("{prefix}{number:03}");
            let path = format!("{folder}/{id}.md").trim_start_matches('/').to_owned();
            // Links and ignored files are not listed, and must not be overwritten either.
            match (!taken.contains(&number)).then(|| workspace::read(&path)) {
                Some(Err(error)) if error.code == "not_found" => return Ok((id, path)),
                Some(Err(error)) => return Err(advised(error)),
                _ => number += 1,
            }
        }
    }

    /// The list of acceptance criteria, and the rows of the traceability table.
    fn verification(&self, requirements: &[(String, String)]) -> Result<(Vec<String>, String)> {
        let parsed = |text: &str| id::leading(text).map(|(first, _)| first.id);
        let mut mappings: HashMap<_, Vec<&Mapping>> =
            requirements.iter().map(|(id, _)| (parsed(id), Vec::new())).collect();
        for mapping in &self.verification_mappings {
            let unknown = || {
                let known = requirements
                    .iter()
                    .take(20)
                    .map(|(id, text)| format!("{id} ({})", clipped(text, 40)));
                Error::invalid_arguments(format!(
                    "verification_mappings names {:.50}, which is no requirement of the request.",
                    mapping.requirement_id
                ))
                .next_step(format!("Name one of: {}.", known.collect::<Vec<_>>().join(", ")))
            };
            mappings
                .get_mut(&parsed(&mapping.requirement_id.to_uppercase()))
                .ok_or_else(unknown)?
                .push(mapping);
        }
        let cell = |text: &str| one_line([text]).replace('|', "\\|");
        let (mut criteria, mut traces) = (Vec::new(), Vec::new());
        for (id, _) in requirements {
            let own = &mappings[&parsed(id)];
            criteria.extend(
                own.iter()
                    .flat_map(|mapping| &mapping.acceptance_criteria)
                    .map(|text| format!("- **{id}**: {}", one_line([text.as_str()]))),
            );
            traces.extend(own.iter().map(|mapping| {
                format!(
                    "| {id} | {} | {} |",
                    cell(mapping.method.as_deref().unwrap_or("test")),
                    cell(mapping.evidence.as_deref().unwrap_or_default())
                )
            }));
            traces.extend(own.is_empty().then(|| format!("| {id} | TBD | |")));
        }
        Ok((criteria, lines(traces)))
    }
}

fn lines(all: impl IntoIterator<Item = String>) -> String {
    all.into_iter().collect::<Vec<_>>().join("\n")
}

/// In one pass, so that braces in a value stay as they are.
fn filled(values: &[(&str, String)]) -> String {
    let mut pieces = TEMPLATE.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let (name, rest) = piece.split_once('}').expect("the template closes its braces");
        let (_, value) = values.iter().find(|(own, _)| *own == name).expect("each has a value");
        text + value + if value.is_empty() { rest.trim_start() } else { rest }
    })
}
