//! The checks recorded for a run, each bound to the workspace's content at that moment.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use trw_manifest::{EvidenceKind, Object, PackName};

use super::{KernelEvent, Run};
use crate::jsonl::{self, Durability};
use crate::tree::{Scrutiny, Snapshot, Stop};
use crate::{Error, Project, Result, random_hex, timestamp, yaml};

const EVIDENCE: &str = "evidence.jsonl";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Warn,
    Block,
}

/// What a pack says.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Submission {
    pub kind: EvidenceKind,
    pub verdict: Verdict,
    pub summary: String,
    pub details: Object,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evidence {
    pub ts: String,
    pub id: String,
    pub pack: Option<PackName>,
    /// The host ran the check itself, where otherwise a caller reported it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub observed: bool,
    /// Of the workspace's content. Absent from the Python server's reviews.
    pub digest: Option<String>,
    #[serde(flatten)]
    pub submission: Submission,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Freshness {
    Current,
    /// The files added, changed or removed since; none if the check was made in another checkout.
    Stale(Vec<String>),
}

#[derive(Deserialize)]
struct PythonReview {
    review_id: String,
    timestamp: String,
    verdict: Verdict,
    #[serde(default)]
    substantive: bool,
}

impl Run {
    pub fn submit(
        &self,
        project: &Project,
        pack: &PackName,
        submission: Submission,
        stop: Stop<'_>,
    ) -> Result<String> {
        let snapshot = self.snapshot(project, submission.kind, stop)?;
        self.record(project, Some(pack), submission, &snapshot, stop)
    }

    /// The workspace's content now, for a check of this `kind` to be bound to.
    pub fn snapshot(
        &self,
        project: &Project,
        kind: EvidenceKind,
        stop: Stop<'_>,
    ) -> Result<Arc<Snapshot>> {
        project.tree.snapshot(
            &self.runs_root(),
            Scrutiny::Everything,
            || self.stored_snapshot(project, kind),
            stop,
        )
    }

    /// With no `pack`, the check is one that the host observed.
    pub fn record(
        &self,
        project: &Project,
        pack: Option<&PackName>,
        submission: Submission,
        snapshot: &Snapshot,
        stop: Stop<'_>,
    ) -> Result<String> {
        let kind = submission.kind;
        let folder = project.for_writing()?;
        folder.replace(&self.snapshot_path(kind), &snapshot.to_bytes())?;
        let evidence = Evidence {
            ts: timestamp(),
            id: format!("{kind}-{}", random_hex(12)),
            pack: pack.cloned(),
            observed: pack.is_none(),
            digest: Some(snapshot.digest().to_owned()),
            submission,
        };
        if stop() {
            return Err(Error::Stopped);
        }
        jsonl::append(folder, &self.file(EVIDENCE), &evidence, Durability::Synced)?;
        let Submission { verdict, summary, .. } = &evidence.submission;
        let echo = json!({"id": evidence.id, "kind": kind, "verdict": verdict, "summary": summary, "pack": pack});
        self.echo(project, KernelEvent::EvidenceRecorded, echo);
        Ok(evidence.id)
    }

    pub fn newest_evidence(
        &self,
        project: &Project,
        kind: EvidenceKind,
    ) -> Result<Option<Evidence>> {
        let of_kind = |evidence: &Evidence| evidence.submission.kind == kind;
        match jsonl::last(&project.folder, &self.file(EVIDENCE), of_kind)? {
            None if kind == EvidenceKind::Review => self.python_review(project),
            newest => Ok(newest),
        }
    }

    pub fn checker<'a>(&'a self, project: &'a Project, scrutiny: Scrutiny) -> Checker<'a> {
        Checker { run: self, project, scrutiny, now: None }
    }

    pub(super) fn forget_snapshots(&self, project: &Project) {
        for kind in [EvidenceKind::Build, EvidenceKind::Review] {
            project.folder.remove(&self.snapshot_path(kind)).ok();
        }
    }

    /// Runs may be kept outside `.trw/`, and recording a check must not make that check stale.
    fn runs_root(&self) -> String {
        self.path.rsplitn(3, '/').last().unwrap_or_default().to_owned()
    }

    // The digest decides; this listing only lets a refusal name the files.
    fn snapshot_path(&self, kind: EvidenceKind) -> String {
        format!(".trw/runtime/snapshots/{}.{kind}", self.id)
    }

    fn stored_snapshot(&self, project: &Project, kind: EvidenceKind) -> Option<Snapshot> {
        Snapshot::from_bytes(&project.folder.read(&self.snapshot_path(kind), 1 << 30).ok()??)
    }

    /// A review that blocked under the Python server still blocks.
    fn python_review(&self, project: &Project) -> Result<Option<Evidence>> {
        let path = self.file("review.yaml");
        let Some(bytes) = project.folder.read(&path, yaml::MAX_BYTES)? else { return Ok(None) };
        let review: PythonReview =
            yaml::parse(&bytes).map_err(|error| Error::malformed(&path, error))?;
        Ok(review.substantive.then(|| Evidence {
            ts: review.timestamp,
            id: review.review_id,
            pack: None,
            observed: false,
            digest: None,
            submission: Submission {
                kind: EvidenceKind::Review,
                verdict: review.verdict,
                summary: format!("see {path}"),
                details: Object::new(),
            },
        }))
    }
}

/// Compares a run's evidence with the workspace, which it reads at most once.
pub struct Checker<'a> {
    run: &'a Run,
    project: &'a Project,
    scrutiny: Scrutiny,
    now: Option<Arc<Snapshot>>,
}

impl Checker<'_> {
    pub fn freshness(&mut self, evidence: &Evidence) -> Result<Freshness> {
        let Self { run, project, scrutiny, now } = self;
        let stored = || run.stored_snapshot(project, evidence.submission.kind);
        let now = match now {
            Some(now) => now,
            None => {
                now.insert(project.tree.snapshot(&run.runs_root(), *scrutiny, stored, &|| false)?)
            }
        };
        let is_of = |snapshot: &Snapshot| evidence.digest.as_deref() == Some(snapshot.digest());
        if is_of(now) {
            return Ok(Freshness::Current);
        }
        Ok(Freshness::Stale(
            stored().filter(is_of).map(|then| now.differences(&then)).unwrap_or_default(),
        ))
    }
}
