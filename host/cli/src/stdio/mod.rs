//! The stdio door. Every write is durable before its reply, so leaving needs no tidying up.

mod lines;
mod message;
mod streams;
mod transport;

use std::sync::Arc;

use anyhow::Result;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use trw_kernel::Kernel;

use crate::mcp::Handler;

pub(crate) async fn serve(kernel: Arc<Kernel>) -> Result<()> {
    let (transport, hung_up) = transport::open(kernel.clone());
    let serving = async {
        match Handler::new(kernel).serve(transport).await {
            Ok(service) => drop(service.waiting().await),
            // Some clients start a server only to probe it.
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    };
    tokio::select! {
        biased;
        signalled = signal() => Ok(signalled?),
        () = hung_up => Ok(()),
        served = serving => served,
    }
}

#[cfg(unix)]
async fn signal() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn signal() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
