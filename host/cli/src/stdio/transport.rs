//! rmcp's transport over standard input and output.

use std::future::poll_fn;
use std::io;
use std::sync::Arc;
use std::task::Poll;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage as Incoming, ClientRequest, ServerJsonRpcMessage as Outgoing,
};
use rmcp::transport::Transport;
use tokio::io::AsyncWriteExt;
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use trw_kernel::Kernel;

use super::lines::Lines;
use super::message::{self, Parsed};
use super::streams::{self, Output};
use crate::mcp::Arrival;

pub(super) struct Stdio {
    kernel: Arc<Kernel>,
    offers_stateless: bool,
    lines: Lines,
    output: Arc<Mutex<Output>>,
    refusing: Option<JoinHandle<io::Result<()>>>,
}

impl Stdio {
    pub(super) fn open(kernel: Arc<Kernel>, offers_stateless: bool) -> Self {
        let (input, output) = streams::open();
        Self {
            kernel,
            offers_stateless,
            lines: Lines::new(input),
            output: Arc::new(Mutex::new(output)),
            refusing: None,
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: Outgoing) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let output = self.output.clone();
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            let mut output = output.lock_owned().await;
            // rmcp may drop this future, and half a line would spoil the next.
            let mut write = Box::pin(async move {
                output.write_all(&line).await?;
                output.flush().await
            });
            match poll_fn(|context| Poll::Ready(write.as_mut().poll(context))).await {
                Poll::Ready(written) => written,
                Poll::Pending => tokio::spawn(write).await?,
            }
        }
    }

    /// rmcp drops this future whenever it has something else to do.
    async fn receive(&mut self) -> Option<Incoming> {
        loop {
            if let Some(refusing) = &mut self.refusing {
                refusing.await.ok();
                self.refusing = None;
            }
            let Some(line) = self.lines.next().await else {
                // rmcp allows the calls in flight five seconds from here, however many are queued.
                self.kernel.finish().await;
                return None;
            };
            match message::parse(&line, self.offers_stateless) {
                Parsed::Message(mut message) => {
                    if let Incoming::Request(request) = &mut message
                        && let ClientRequest::CallToolRequest(call) = &mut request.request
                    {
                        call.extensions.insert(Arrival::now(&self.kernel));
                    }
                    return Some(message);
                }
                Parsed::Refusal(error) => self.refusing = Some(tokio::spawn(self.send(error))),
                Parsed::Nothing => {}
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}
