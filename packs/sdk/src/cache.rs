//! A private store in which anything may vanish at any moment. Needs
//! [`Capability::Cache`](crate::Capability::Cache).

pub use crate::bindings::trw::pack::cache::{get, keys, put, remove};
