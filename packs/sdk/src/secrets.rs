//! Credentials that the host adds to requests. Needs [`Capability::Secrets`](crate::Capability::Secrets).

pub use secrets::is_set;

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::secrets;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::secrets;
