//! Whether a run may be delivered. Status and deliver both ask [`judge_run`].

use serde::Serialize;
use trw_manifest::{EvidenceKind, TaskType};
use trw_state::config::{Config, GateMode, ReviewMode};
use trw_state::runs::{Complexity, Freshness, Run, Verdict};
use trw_state::tree::Scrutiny;

use crate::context::Context;
use crate::failure::Result;
use crate::task_types;
use crate::text::{clip, some_of};
use crate::view::View;

/// What one kind of evidence must be for a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Demand {
    /// Anything short of a current pass is a warning.
    Advice,
    /// A failed check blocks; a missing or stale one is a warning.
    NoFailure,
    CurrentPass,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Demands {
    build: Demand,
    review: Demand,
}

#[derive(Debug, Clone)]
enum Standing {
    Missing,
    Failed(String),
    Stale(Vec<String>),
    Warned(String),
    Passed,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Finding {
    pub(crate) gate: &'static str,
    pub(crate) message: String,
    #[serde(skip)]
    pub(crate) next_step: &'static str,
}

#[derive(Debug, Default)]
pub(crate) struct Judgement {
    pub(crate) blockers: Vec<Finding>,
    pub(crate) warnings: Vec<String>,
    /// For each kind that is recorded: `observed` or `reported`.
    pub(crate) sources: trw_manifest::Object,
}

pub(crate) const BUILD_GATE: &str = "build_check";
pub(crate) const REVIEW_GATE: &str = "review";

impl Demands {
    pub(crate) fn of(
        config: &Config,
        task_type: &TaskType,
        complexity: Option<Complexity>,
    ) -> Self {
        let mode = config.deliver_gate_task_type_overrides.get(task_type);
        let changes_code = matches!(task_type.as_str(), "coding" | "rca" | "eval");
        let needs_build = match (mode, config.deliver_gate_mode) {
            // Naming a type asks for the gate on that type, whatever it is.
            (Some(mode), _) => *mode != GateMode::Advisory,
            (None, GateMode::Advisory) => false,
            (None, GateMode::BlockCoding) => changes_code,
            (None, GateMode::BlockAll) => true,
        };
        // Leaving the hint out is not a way round the operator's `review_gate_mode`.
        let merits_review =
            complexity.map_or(changes_code || needs_build, |class| class != Complexity::Minimal);
        let review = match config.review_gate_mode {
            _ if complexity == Some(Complexity::Minimal) => Demand::Advice,
            ReviewMode::Block if merits_review => Demand::CurrentPass,
            _ => Demand::NoFailure,
        };
        Self { build: if needs_build { Demand::CurrentPass } else { Demand::Advice }, review }
    }

    /// A type that is no longer known, or was mistyped in the run's record, is gated as coding is.
    pub(crate) fn of_run(view: &View, run: &Run) -> Self {
        if view.task_types.contains(run.task_type.as_str()) {
            Self::of(view.config(), &run.task_type, run.complexity)
        } else {
            Self::of(view.config(), &task_types::built_in("coding"), run.complexity)
        }
    }

    pub(crate) fn is_gated(self) -> bool {
        self.build == Demand::CurrentPass || self.needs_review()
    }

    pub(crate) fn needs_review(self) -> bool {
        self.review == Demand::CurrentPass
    }
}

impl Judgement {
    pub(crate) fn passes(&self, gate: &str) -> bool {
        self.blockers.iter().all(|blocker| blocker.gate != gate)
    }

    fn add(&mut self, kind: EvidenceKind, demand: Demand, standing: &Standing) {
        let (gate, noun, next_step) = match kind {
            EvidenceKind::Build => (
                BUILD_GATE,
                "build check",
                "Run the tests and static checks, then report them: trw_build_check {\"tests_passed\": true, \"static_checks_clean\": true}",
            ),
            EvidenceKind::Review => (
                REVIEW_GATE,
                "review",
                "Review the change as it now stands, then report what is left: trw_review {\"findings\": [], \"review_completed\": true}",
            ),
        };
        let message = match standing {
            Standing::Passed => return,
            Standing::Missing => format!("No {noun} is recorded."),
            Standing::Failed(summary) => format!("The last {noun} failed: {}", clip(summary, 1000)),
            Standing::Warned(summary) => format!("The last {noun} warned: {}", clip(summary, 1000)),
            Standing::Stale(files) if files.is_empty() => {
                format!("The last {noun} was not made on the files as they are now.")
            }
            Standing::Stale(files) => {
                format!("Changed since the last {noun}: {}.", some_of(files, 10))
            }
        };
        let blocks = match standing {
            Standing::Failed(_) => demand != Demand::Advice,
            Standing::Missing | Standing::Stale(_) => demand == Demand::CurrentPass,
            Standing::Warned(_) | Standing::Passed => false,
        };
        if blocks {
            self.blockers.push(Finding { gate, message, next_step });
        } else {
            self.warnings.push(message);
        }
    }
}

pub(crate) fn judge_run(context: &Context, run: &Run, scrutiny: Scrutiny) -> Result<Judgement> {
    let (project, demands) = (context.project()?, Demands::of_run(&context.view, run));
    let mut judgement = Judgement::default();
    let mut tree = run.checker(project, scrutiny);
    for (kind, demand) in
        [(EvidenceKind::Build, demands.build), (EvidenceKind::Review, demands.review)]
    {
        let newest = run.newest_evidence(project, kind)?;
        let source =
            newest.as_ref().map(|evidence| if evidence.observed { "observed" } else { "reported" });
        judgement.sources.extend(source.map(|source| (kind.to_string(), source.into())));
        let standing = match newest {
            None => Standing::Missing,
            Some(evidence) => match evidence.submission.verdict {
                Verdict::Block => Standing::Failed(evidence.submission.summary),
                verdict => match tree.freshness(&evidence)? {
                    Freshness::Stale(files) => Standing::Stale(files),
                    Freshness::Current if verdict == Verdict::Warn => {
                        Standing::Warned(evidence.submission.summary)
                    }
                    Freshness::Current => Standing::Passed,
                },
            },
        };
        judgement.add(kind, demand, &standing);
    }
    if context.awaits_check {
        judgement.blockers.push(Finding {
            gate: BUILD_GATE,
            message: "A check that was sent before this call is not recorded.".into(),
            next_step: "Wait for its answer, and send it again if it failed.",
        });
    }
    if context.view.config().is_unguarded() {
        judgement.blockers.push(Finding {
            gate: "config",
            message: "The config cannot be read, so its gates are unknown.".into(),
            next_step: "Mend what trw_status lists under config_problems.",
        });
    }
    Ok(judgement)
}

#[cfg(test)]
mod tests {
    use super::Demand::{Advice, CurrentPass, NoFailure};
    use super::*;

    #[test]
    fn demands_follow_the_modes_the_type_and_the_class() {
        let standard = Some(Complexity::Standard);
        let cases = [
            ("", "coding", None, CurrentPass, NoFailure),
            ("", "rca", standard, CurrentPass, NoFailure),
            ("", "eval", Some(Complexity::Minimal), CurrentPass, Advice),
            ("", "docs", None, Advice, NoFailure),
            ("deliver_gate_mode: advisory", "coding", None, Advice, NoFailure),
            ("deliver_gate_mode: block_all", "research", None, CurrentPass, NoFailure),
            ("deliver_gate_task_type_overrides: {eval: advisory}", "eval", None, Advice, NoFailure),
            (
                "deliver_gate_task_type_overrides: {docs: block_coding}",
                "docs",
                None,
                CurrentPass,
                NoFailure,
            ),
            ("review_gate_mode: block", "coding", None, CurrentPass, CurrentPass),
            ("review_gate_mode: block", "docs", standard, Advice, CurrentPass),
            ("review_gate_mode: block", "research", None, Advice, NoFailure),
            ("review_gate_mode: block", "coding", Some(Complexity::Minimal), CurrentPass, Advice),
        ];
        for (yaml, task_type, class, build, review) in cases {
            let demands = Demands::of(&Config::from_yaml(yaml), &task_type.parse().unwrap(), class);
            assert_eq!(
                (demands.build, demands.review),
                (build, review),
                "{yaml:?} {task_type} {class:?}"
            );
        }
    }

    #[test]
    fn only_what_is_demanded_blocks() {
        let standings = [
            Standing::Missing,
            Standing::Stale(vec![]),
            Standing::Failed(String::new()),
            Standing::Warned(String::new()),
            Standing::Passed,
        ];
        for (demand, expected) in [(Advice, "wwww."), (NoFailure, "wwBw."), (CurrentPass, "BBBw.")]
        {
            let outcome = |standing| {
                let mut judgement = Judgement::default();
                judgement.add(EvidenceKind::Build, demand, standing);
                match (judgement.blockers.len(), judgement.warnings.len()) {
                    (1, 0) => 'B',
                    (0, 1) => 'w',
                    _ => '.',
                }
            };
            assert_eq!(standings.iter().map(outcome).collect::<String>(), expected, "{demand:?}");
        }
    }
}
