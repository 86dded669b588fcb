//! A loopback service that is announced in a file. Needs
//! [`Capability::LocalService`](crate::Capability::LocalService).

use serde::Serialize;

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::local_service;
pub use crate::bindings::trw::pack::local_service::Reply;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::local_service;
use crate::{Error, Result};

/// Posts `body` as JSON. The host finds the service and adds its token.
pub fn post(body: &impl Serialize) -> Result<Reply> {
    local_service::post(&serde_json::to_string(body)?).map_err(Error::from_host)
}
