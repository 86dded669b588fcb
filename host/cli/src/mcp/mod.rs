//! The kernel as an MCP server, whatever the transport.

mod announcer;
mod handler;
mod progress;
mod roots;

pub(crate) use handler::{Arrival, Handler, listing_bytes};
