//! Asks the client where its project is, when the working directory does not tell.

use std::path::PathBuf;
use std::time::Duration;

use rmcp::{Peer, RoleServer};

const PATIENCE: Duration = Duration::from_secs(2);

#[expect(deprecated, reason = "roots are deprecated only in the revision that has no handshake")]
pub(super) async fn of(peer: &Peer<RoleServer>) -> Vec<PathBuf> {
    if peer.peer_info().is_none_or(|client| {
        client.capabilities.roots.is_none() || !client.protocol_version.has_initialize()
    }) {
        return Vec::new();
    }
    let Ok(Ok(answer)) = tokio::time::timeout(PATIENCE, peer.list_roots()).await else {
        return Vec::new();
    };
    answer
        .roots
        .iter()
        .filter_map(|root| url::Url::parse(&root.uri).ok()?.to_file_path().ok())
        .collect()
}
