//! Where a pack's loopback service is announced.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalService {}

impl LocalService {
    /// The pack's settings that say where to look, and so need trust.
    pub fn settings(&self) -> Vec<&str> {
        Vec::new()
    }
}

impl fmt::Display for LocalService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("on this machine")
    }
}
