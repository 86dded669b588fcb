//! What every pack has: a log, progress reports and its own settings.

use serde::de::DeserializeOwned;

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::host;
pub use crate::bindings::trw::pack::host::Level;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::host;
use crate::{Error, Result};

pub use host::{log, progress};

/// What the operator wrote under `packs.<name>.settings`.
pub fn settings<T: DeserializeOwned>() -> Result<T> {
    serde_json::from_str(&host::settings()).map_err(|error| {
        Error::new("invalid_settings", format!("The pack's settings are wrong: {error}"))
            .next_step("Correct packs.<name>.settings in .trw/config.yaml.")
    })
}
