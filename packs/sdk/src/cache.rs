//! A private store in which anything may vanish at any moment. Needs
//! [`Capability::Cache`](crate::Capability::Cache).

pub use cache::{get, keys, put, remove};

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::cache;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::cache;
