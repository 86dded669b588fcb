//! Recording checks for the delivery gate.

use trw_manifest::{Capability, EvidenceKind};
use trw_state::runs::{self, Submission};

use super::{Imports, record};
use crate::bindings::trw::pack::evidence::{Error, Host, Kind, Verdict};

impl Host for Imports {
    fn submit(
        &mut self,
        kind: Kind,
        verdict: Verdict,
        summary: String,
        details: String,
    ) -> Result<String, Error> {
        let kind = match kind {
            Kind::Build => EvidenceKind::Build,
            Kind::Review => EvidenceKind::Review,
        };
        let verdict = match verdict {
            Verdict::Pass => runs::Verdict::Pass,
            Verdict::Warn => runs::Verdict::Warn,
            Verdict::Block => runs::Verdict::Block,
        };
        let stopped = self.stopped();
        let scope = self.scope(&Capability::Evidence(vec![kind]))?;
        let (project, run) = scope.run()?;
        let submission =
            Submission { kind, verdict, details: record(&summary, &details)?, summary };
        Ok(run.submit(project, &scope.manifest.name, submission, &stopped)?)
    }
}
