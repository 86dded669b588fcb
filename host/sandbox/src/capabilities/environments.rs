//! Looking at the declared environments, and at the journal.

use trw_manifest::Capability;
use trw_sites::{Sites, Watch};

use super::Imports;
use crate::bindings::trw::pack::environments::{
    Check, Command, Coverage, Differences, Environment, Error, Host, Omission,
};

impl Imports {
    fn with_sites<T>(
        &mut self,
        work: impl FnOnce(&Sites, Watch<'_>) -> trw_sites::Result<T>,
    ) -> Result<T, Error> {
        let stop = &self.stopped();
        let sites = self
            .scope(&Capability::Environments)?
            .call
            .sites
            .as_deref()
            .ok_or(Error::NoWorkspace)?;
        work(sites, Watch { stop, report: &|_| {} }).map_err(|error| match error {
            trw_sites::Error::Invalid(why) | trw_sites::Error::LeftOut(why) => Error::Invalid(why),
            trw_sites::Error::Failed(why) => Error::Unreachable(why),
            trw_sites::Error::State(error) => error.into(),
        })
    }
}

fn omissions(listing: &trw_sites::Listing) -> Vec<Omission> {
    listing
        .left_out
        .iter()
        .cloned()
        .map(|trw_sites::Omission { path, why }| Omission { path, why })
        .collect()
}

impl Host for Imports {
    fn all(&mut self) -> Result<Vec<Environment>, Error> {
        self.with_sites(|sites, _| {
            let all = sites.all().map(|site| Environment {
                name: site.name.clone(),
                stage: site.stage_name(),
                protected: sites.aliases(site).any(trw_sites::Site::is_protected),
                location: site.location(),
                commands: (site.declared.commands.iter())
                    .map(|(name, command)| Command {
                        name: name.clone(),
                        read_only: command.read_only,
                    })
                    .collect(),
            });
            Ok(all.collect())
        })
    }

    fn examine(&mut self, name: String) -> Result<Vec<Check>, Error> {
        let checks = self.with_sites(|sites, watch| Ok(sites.get(&name)?.examine(watch)))?;
        Ok(checks
            .into_iter()
            .map(|trw_sites::Check { subject, passed, detail }| Check { subject, passed, detail })
            .collect())
    }

    fn covered(&mut self, name: String) -> Result<Coverage, Error> {
        let listing = self.with_sites(|sites, watch| sites.covered(&name, watch))?;
        Ok(Coverage { files: listing.files().cloned().collect(), left_out: omissions(&listing) })
    }

    fn compare(&mut self, name: String) -> Result<Differences, Error> {
        let comparison = self.with_sites(|sites, watch| sites.compare(&name, watch))?;
        let (only_local, changed): (Vec<_>, Vec<_>) =
            (comparison.only_local().cloned().collect(), comparison.changed().cloned().collect());
        Ok(Differences {
            same: (comparison.local.files().count() - only_local.len() - changed.len()) as u64,
            only_local,
            changed,
            only_there: comparison.only_there().cloned().collect(),
            left_out: omissions(&comparison.local),
        })
    }

    fn journal(&mut self, before: u64, limit: u32) -> Result<Vec<String>, Error> {
        let entries = self.scope(&Capability::Environments)?.project()?.journal.entries(before)?;
        entries
            .take(limit.min(1000) as usize)
            .map(|applied| Ok(serde_json::json!(applied?).to_string()))
            .collect()
    }
}
