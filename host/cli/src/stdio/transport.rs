//! rmcp's transport over standard input and output.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage as Incoming, ClientRequest, ServerJsonRpcMessage as Outgoing,
};
use rmcp::transport::Transport;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Mutex, watch};
use tokio::task::JoinHandle;
use trw_kernel::Kernel;

use super::lines::Lines;
use super::message::{self, Parsed};
use super::streams::{self, Output};
use crate::mcp::Arrival;

/// After the end of input, calls that were piped in may finish for as long as replies keep coming.
const QUIET_BEFORE_EXIT: Duration = Duration::from_secs(1);

pub(super) struct Stdio {
    kernel: Arc<Kernel>,
    lines: Lines,
    output: Arc<Mutex<Output>>,
    /// Whether the input has ended; touched by each reply after that.
    ended: watch::Sender<bool>,
    refusing: Option<JoinHandle<io::Result<()>>>,
}

/// The transport, and a future that ends when the client has gone and nothing more is being sent.
pub(super) fn open(kernel: Arc<Kernel>) -> (Stdio, impl Future<Output = ()>) {
    let (input, output) = streams::open();
    let (ended, mut activity) = watch::channel(false);
    let hung_up = async move {
        activity.wait_for(|ended| *ended).await.ok();
        while let Ok(Ok(())) = tokio::time::timeout(QUIET_BEFORE_EXIT, activity.changed()).await {}
    };
    (
        Stdio {
            kernel,
            lines: Lines::new(input),
            output: Arc::new(Mutex::new(output)),
            ended,
            refusing: None,
        },
        hung_up,
    )
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: Outgoing) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if !matches!(message, Outgoing::Notification(_)) {
            self.ended.send_if_modified(|ended| *ended);
        }
        let output = self.output.clone();
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            let mut output = output.lock().await;
            output.write_all(&line).await?;
            output.flush().await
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
                self.ended.send_replace(true);
                // rmcp allows the calls in flight five seconds from here, however many are queued.
                self.kernel.turn().wait().await;
                return None;
            };
            match message::parse(&line) {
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
