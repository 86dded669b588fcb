//! Drives a stdio MCP server with raw JSON-RPC, for the tests, the benchmark and the demo.
//! Anything unexpected is a panic.

mod client;
mod packs;
mod scratch;

pub use client::{Client, Link};
pub use packs::build_test_packs;
pub use scratch::{Scratch, succeed};
