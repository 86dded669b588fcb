//! `trw_build_check`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_pack::evidence::{self, Verdict};
use trw_pack::{Error, EvidenceKind, Result, tool};

use crate::brief;

const FAILURES_KEPT: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct BuildCheck {
    tests_passed: Option<bool>,
    /// Linters and type checkers. Leave out if the project has none.
    static_checks_clean: Option<bool>,
    /// Exit codes, in place of the two flags.
    #[serde(default)]
    #[schemars(length(max = 100))]
    command_results: Vec<CommandResult>,
    test_count: Option<u64>,
    failure_count: Option<u64>,
    /// Names of failing tests.
    #[serde(default)]
    failures: Vec<String>,
    #[schemars(range(min = 0, max = 100))]
    coverage_pct: Option<f64>,
    /// Lower coverage fails the check.
    #[schemars(range(min = 0, max = 100))]
    min_coverage: Option<f64>,
    /// What was tested, if not everything.
    scope: Option<String>,
    /// Another name for static_checks_clean.
    mypy_clean: Option<bool>,
}

// Further members, such as a command's output, are accepted and not kept.
#[derive(Deserialize, JsonSchema)]
struct CommandResult {
    /// tests, static_checks or another name.
    command_id: String,
    exit_code: i64,
    /// The command line.
    label: Option<String>,
    command_class: Option<String>,
    test_count: Option<u64>,
    failure_count: Option<u64>,
    #[serde(default)]
    failures: Vec<String>,
    coverage_pct: Option<f64>,
}

#[derive(Debug, Serialize)]
struct Outcome {
    tests_passed: bool,
    static_checks_clean: Option<bool>,
    test_count: Option<u64>,
    failure_count: Option<u64>,
    failures: Vec<String>,
    coverage_pct: Option<f64>,
    coverage_threshold_failed: bool,
    scope: String,
    /// Why the gate will not accept this check; empty if it will.
    problems: Vec<String>,
}

/// Record the results of tests and static checks that you have just run; it runs nothing itself.
/// trw_deliver needs a passing record made after your last edit.
#[tool(record)]
pub(crate) fn trw_build_check(check: BuildCheck) -> Result<Value> {
    let outcome = check.outcome()?;
    let (verdict, summary) = match outcome.problems.as_slice() {
        [] => (Verdict::Pass, "passed".to_owned()),
        problems => (Verdict::Block, problems.join("; ")),
    };
    let mut result = json!(outcome);
    // Brief, so that a failure is never refused for its size and leaves an older pass standing.
    let commands = check.command_results.iter().map(|command| {
        json!({"command_id": brief(&command.command_id), "label": command.label.as_deref().map(brief), "exit_code": command.exit_code})
    });
    let details = json!({"outcome": result, "command_results": commands.collect::<Vec<_>>()});
    result["build_receipt_id"] =
        evidence::submit(EvidenceKind::Build, verdict, &summary, &details)?.into();
    result["passed"] = outcome.problems.is_empty().into();
    Ok(result)
}

impl CommandResult {
    fn is(&self, id: &str, class: &str) -> bool {
        self.command_id == id || self.command_class.as_deref() == Some(class)
    }
}

impl BuildCheck {
    fn outcome(&self) -> Result<Outcome> {
        let tests =
            self.agreed("tests_passed", self.tests_passed, "tests", "test")?.ok_or_else(|| {
                Error::invalid_arguments("Nothing says whether the tests passed.").next_step(
                    "Pass tests_passed, or a command_results item whose command_id is \"tests\".",
                )
            })?;
        let flagged = [self.static_checks_clean, self.mypy_clean].into_iter().flatten().min();
        let static_checks_clean =
            self.agreed("static_checks_clean", flagged, "static_checks", "static")?;
        let commands = || self.command_results.iter();
        let of_commands = |count: fn(&CommandResult) -> Option<u64>| {
            commands().filter_map(count).reduce(u64::saturating_add)
        };
        let failure_count = self.failure_count.max(of_commands(|command| command.failure_count));
        let names = self.failures.iter().chain(commands().flat_map(|command| &command.failures));
        let failures: Vec<_> = names.take(FAILURES_KEPT).map(|name| brief(name)).collect();
        let coverage_pct =
            self.coverage_pct.or_else(|| commands().find_map(|command| command.coverage_pct));

        let mut problems = Vec::new();
        // A count of failures outweighs a flag that says there were none.
        let has_failures = failure_count > Some(0) || !failures.is_empty();
        if !tests || has_failures {
            problems.push(match failures.join(", ") {
                names if names.is_empty() => "tests failed".to_owned(),
                names => format!("tests failed ({names})"),
            });
        }
        let short_of = self.min_coverage.filter(|least| coverage_pct.unwrap_or(0.0) < *least);
        problems.extend(short_of.map(|least| format!("coverage is below {least}%")));
        if static_checks_clean == Some(false) {
            problems.push("static checks failed".to_owned());
        }
        let failed = self
            .command_results
            .iter()
            .filter(|command| command.exit_code != 0)
            .take(FAILURES_KEPT);
        problems.extend(failed.map(|command| {
            format!(
                "{} exited with {}",
                brief(command.label.as_ref().unwrap_or(&command.command_id)),
                command.exit_code
            )
        }));
        Ok(Outcome {
            tests_passed: tests && !has_failures && short_of.is_none(),
            static_checks_clean,
            test_count: self.test_count.or_else(|| of_commands(|command| command.test_count)),
            failure_count,
            failures,
            coverage_pct,
            coverage_threshold_failed: short_of.is_some(),
            scope: brief(self.scope.as_deref().unwrap_or("full")),
            problems,
        })
    }

    /// What the flag and the commands of one kind say, which must be the same.
    fn agreed(
        &self,
        name: &str,
        flag: Option<bool>,
        id: &str,
        class: &str,
    ) -> Result<Option<bool>> {
        let commands = self.command_results.iter().filter(|command| command.is(id, class));
        match (flag, commands.map(|command| command.exit_code == 0).min()) {
            (Some(flag), Some(commands)) if flag != commands => Err(Error::invalid_arguments(
                format!("{name} contradicts the exit codes in command_results."),
            )
            .next_step("Report what really happened, in one of the two.")),
            (flag, commands) => Ok(flag.or(commands)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_passes_only_if_nothing_in_it_failed() {
        let command = |id, code| json!({"command_id": id, "exit_code": code});
        let cases = [
            (json!({"tests_passed": true, "static_checks_clean": true}), Ok("")),
            (json!({"tests_passed": true}), Ok("")),
            (json!({"tests_passed": false, "failures": ["a", "b"]}), Ok("tests failed (a, b)")),
            (json!({"tests_passed": true, "failure_count": 2}), Ok("tests failed")),
            (
                json!({"failure_count": 0, "command_results": [{"command_id": "tests", "exit_code": 0, "failure_count": 3}]}),
                Ok("tests failed"),
            ),
            (
                json!({"command_results": [{"command_id": "tests", "exit_code": 0, "failures": ["a"]}]}),
                Ok("tests failed (a)"),
            ),
            (json!({"tests_passed": true, "mypy_clean": false}), Ok("static checks failed")),
            (
                json!({"tests_passed": true, "coverage_pct": 70, "min_coverage": 80}),
                Ok("coverage is below 80%"),
            ),
            (
                json!({"command_results": [command("tests", 0), command("static_checks", 0)]}),
                Ok(""),
            ),
            (
                json!({"command_results": [command("tests", 0), command("docs", 2)]}),
                Ok("docs exited with 2"),
            ),
            (json!({"tests_passed": true, "command_results": [command("tests", 1)]}), Err(())),
            (json!({"command_results": [command("static_checks", 0)]}), Err(())),
            (json!({}), Err(())),
        ];
        for (arguments, expected) in cases {
            let outcome =
                serde_json::from_value::<BuildCheck>(arguments.clone()).unwrap().outcome();
            let problems = outcome.map(|outcome| outcome.problems.join("; "));
            assert_eq!(problems.as_deref().map_err(drop), expected, "{arguments}");
        }
    }
}
