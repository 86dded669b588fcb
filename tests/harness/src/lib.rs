//! Drives a stdio MCP server with raw JSON-RPC, for the tests, the benchmark and the demo.
//! Anything unexpected is a panic.

mod client;
mod daemon;
mod mock_server;
mod packs;
mod scratch;
mod sshd;

pub use client::{Client, Link};
pub use daemon::{Daemon, free_port};
pub use mock_server::{Heard, MockAnswer, MockServer};
pub use packs::build_test_packs;
pub use scratch::{Scratch, succeed};
pub use sshd::Sshd;
