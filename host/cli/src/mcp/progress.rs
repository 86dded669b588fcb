//! Forwards a pack's progress to a client that asked for it.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;
use trw_sandbox::Progress;

/// Only the latest report of each interval is sent, so a pack cannot flood the client.
const INTERVAL: Duration = Duration::from_millis(100);

pub(super) fn forward(token: ProgressToken, peer: Peer<RoleServer>) -> Progress {
    let (reports, mut latest) = watch::channel(ProgressNotificationParam::new(token, 0.0));
    tokio::spawn(async move {
        while latest.changed().await.is_ok() {
            let report = latest.borrow_and_update().clone();
            peer.notify_progress(report).await.ok();
            tokio::time::sleep(INTERVAL).await;
        }
    });
    Arc::new(move |done, total, message| {
        reports.send_modify(|report| {
            report.progress = done as f64;
            report.total = total.map(|total| total as f64);
            report.message = Some(message);
        });
    })
}
