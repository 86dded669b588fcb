//! Drives a stdio MCP server with raw JSON-RPC, for the tests, the benchmark and the demo.
//! Anything unexpected is a panic.

mod client;
mod mock_server;
mod packs;
mod scratch;

pub use client::{Client, Link};
pub use mock_server::{Heard, MockAnswer, MockServer};
pub use packs::build_test_packs;
pub use scratch::{Scratch, succeed};
