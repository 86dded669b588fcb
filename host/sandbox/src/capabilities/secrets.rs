//! Credentials, which go from the host straight into a request.

use trw_manifest::{Manifest, Object, Route};
use trw_net::Policy;
use trw_state::Project;

use super::Imports;
use crate::bindings::trw::pack::secrets::Host;

impl Host for Imports {
    fn is_set(&mut self, name: String) -> bool {
        self.any_scope().is_ok_and(|scope| {
            // A file that cannot be read counts, so that the request is tried and its error told.
            scope.manifest.secrets().any(|secret| secret.name == name)
                && !matches!(Project::secret(scope.call.project.as_deref(), &name), Ok(None))
        })
    }
}

/// What lets the pack's requests go along `routes`, with those of its secrets that are set.
pub fn policy_of<'a>(
    manifest: &'a Manifest,
    routes: impl Iterator<Item = &'a Route>,
    settings: &Object,
    project: Option<&Project>,
) -> trw_state::Result<Policy> {
    let values = manifest
        .secrets()
        .map(|secret| Ok(Project::secret(project, &secret.name)?.map(|value| (secret, value))));
    Ok(Policy::new(
        routes,
        values.filter_map(Result::transpose).collect::<trw_state::Result<Vec<_>>>()?,
        settings,
    ))
}
