//! The config in effect, without what may be secret.

use trw_manifest::Capability;
use trw_state::config::Secrecy;

use super::Imports;
use crate::bindings::trw::pack::config::{Error, Host};

impl Host for Imports {
    fn entries(&mut self) -> Result<String, Error> {
        let rows = self.scope(&Capability::Config)?.call.config.rows(Secrecy::Hidden);
        Ok(serde_json::json!(rows).to_string())
    }
}
