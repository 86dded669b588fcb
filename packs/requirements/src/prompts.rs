//! Prompts for the parts of requirements work that take judgement.

use schemars::JsonSchema;
use serde::Deserialize;
use trw_pack::{Result, prompt};

/// The task, then each input that was given, set apart so that it is read as material.
fn compose(task: &str, inputs: &[(&str, &str)], if_none: &str) -> Result<String> {
    let given = inputs.iter().filter(|(_, text)| !text.trim().is_empty());
    let mut parts: Vec<_> =
        given.map(|(name, text)| format!("<{name}>\n{}\n</{name}>", text.trim())).collect();
    if inputs[0].1.trim().is_empty() {
        parts.push(if_none.to_owned());
    }
    Ok(format!("{task}\n\n{}", parts.join("\n\n")))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Elicit {
    /// What the material is, such as an interview, tickets or code.
    source_type: String,
    /// The material, or where to find it.
    content: String,
}

/// Draw requirements out of notes, tickets, documentation or code.
#[prompt]
pub(crate) fn elicit(Elicit { source_type, content }: Elicit) -> Result<String> {
    let task = "Find the requirements in the material below.

1. Write each as one sentence: who or what must do what, and when. Number them FR-001 onwards, and \
those about speed, capacity, security and other qualities NFR-001 onwards.
2. After each, quote the words that it rests on. Mark any that you inferred.
3. Where the material proposes a solution, state the need behind it.
4. Invent no numbers. End with the questions that would settle what is missing or contradictory, the most costly first.";
    compose(
        task,
        &[("content", &content), ("source_type", &source_type)],
        "No material was given. Ask me for it first.",
    )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Draft {
    /// What is wanted, in any form.
    requirements: String,
    /// As in PRD-CORE-001.
    category: String,
    /// For the title.
    project_name: String,
}

/// Turn a request into a whole requirements document.
#[prompt]
pub(crate) fn prd_create(Draft { requirements, category, project_name }: Draft) -> Result<String> {
    let task = "Write a requirements document for the request below.

1. Open a planning run with trw_init, unless you have trw_prd_create already, and call that with the request.
2. Apply its plan, or write the file that it carries. Fill each section from the request and from what the repository shows.
3. Give every requirement an acceptance criterion that could fail.
4. Put what you do not know under Open questions. Do not guess.
5. Call trw_prd_validate, and mend what it finds. Tell me what is left for me to decide.";
    let inputs = [
        ("requirements", requirements.as_str()),
        ("category", &category),
        ("project_name", &project_name),
    ];
    compose(task, &inputs, "No request was given. Ask me what is wanted, by whom and why.")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Quality {
    /// The document, or its path.
    prd_content: String,
}

/// Review a requirements document for what a tool cannot see.
#[prompt]
pub(crate) fn validate_quality(Quality { prd_content }: Quality) -> Result<String> {
    let task = "Review the requirements document below. If it is a file, begin with trw_prd_validate, which finds \
the mechanical faults. Then ask of each requirement:

- Could two engineers build different things from it, and both be right?
- Does it ask for one thing, and say what happens on failure, on empty input and at the limits?
- Would its acceptance criterion fail if the behaviour were missing?
- Which goal does it serve? And does any goal lack a requirement?

List the faults, the worst first, each with its id and a better wording. End by saying whether work can start.";
    compose(
        task,
        &[("prd_content", &prd_content)],
        "No document was given. Ask me which to review.",
    )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Conflict {
    /// The requirements, or the path of their document.
    requirements: String,
    /// The conflict, if you know of one.
    conflict_description: String,
}

/// Find requirements that contradict each other, and weigh the ways out.
#[prompt]
pub(crate) fn resolve_conflicts(
    Conflict { requirements, conflict_description }: Conflict,
) -> Result<String> {
    let task = "Look for conflicts among the requirements below, beginning with any that is described. For each:

1. Name the ids, and give one concrete case in which both cannot hold. If there is no such case, it is no conflict.
2. Say whose need lies behind each side.
3. Give the ways out, such as narrowing one, ranking them or dropping one, and what each costs.
4. Recommend one, reword the requirements to fit, and say who must agree. Change no file until they have.";
    let inputs =
        [("requirements", requirements.as_str()), ("conflict_description", &conflict_description)];
    compose(task, &inputs, "No requirements were given. Ask me for them first.")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Tracing {
    /// The requirements, or the path of their document.
    requirements: String,
    /// Files, commits or tests to begin with.
    implementation_refs: String,
}

/// Follow each requirement to the code and the tests that meet it.
#[prompt]
pub(crate) fn check_traceability(
    Tracing { requirements, implementation_refs }: Tracing,
) -> Result<String> {
    let task = "Trace the requirements below through the repository. Make a table with a row for each id: the code \
that meets it and the test that shows so, both by file and line, and one of met, partly met, untested and missing.

Read what you cite: an id in a comment proves nothing, and a test counts only if it would fail without the behaviour. \
After the table, list the behaviour that no requirement asks for.";
    let inputs =
        [("requirements", requirements.as_str()), ("implementation_refs", &implementation_refs)];
    compose(task, &inputs, "No requirements were given. Ask me for them first.")
}
