//! The kernel as an MCP server, whatever the transport.

mod announcer;
mod content;
mod handler;
mod progress;
mod roots;

pub(crate) use content::listing_bytes;
pub(crate) use handler::{Arrival, Handler};
