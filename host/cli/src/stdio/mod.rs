//! The stdio door.

mod lines;
mod message;
mod streams;
mod transport;

use std::sync::Arc;

use anyhow::Result;
pub(crate) use lines::MAX_LINE_BYTES;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use trw_kernel::Kernel;

use crate::mcp::Handler;

pub(crate) async fn serve(kernel: Arc<Kernel>, offers_stateless: bool) -> Result<()> {
    let transport = transport::Stdio::open(kernel.clone(), offers_stateless);
    match Handler::new(kernel, offers_stateless, None).serve(transport).await {
        Ok(service) => drop(service.waiting().await),
        // Some clients start a server only to probe it.
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
