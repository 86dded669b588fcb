//! Keeps one client's tool list current.
//!
//! Claude Code and Gemini list again on a notice, but build their next model request without
//! waiting for the answer. So the reply of the call that changed the list is held until they have it.

use std::sync::{Arc, Once, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::service::SubscriptionSink;
use rmcp::{Peer, RoleServer};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use trw_kernel::{Caller, Kernel, Tool};
use trw_manifest::{PromptSpec, ResourceSpec};

const LONGEST_HOLD: Duration = Duration::from_millis(250);
/// Claude Code lists again at most once a second, so a change right after another takes it longer.
const CLAUDE_CODE_INTERVAL: Duration = Duration::from_secs(1);
/// For the client to take in the list that it has fetched.
const AFTER_LISTING: Duration = Duration::from_millis(50);
/// For what no call of this client causes: a config edit, an expired grant, a run taken over.
const POLL: Duration = Duration::from_millis(400);

pub(super) struct Announcer {
    kernel: Arc<Kernel>,
    state: Mutex<State>,
    has_listed: Notify,
    polling: Once,
}

struct State {
    /// `tools/list` names no conversation, so it is answered for the latest caller.
    caller: Caller,
    /// What the client has been sent, or told to fetch.
    announced: Vec<Arc<Tool>>,
    owes_listing: bool,
    ignores_notices: bool,
    /// When it last listed because of a notice.
    followed_at: Option<Instant>,
}

impl Announcer {
    pub(super) fn new(kernel: Arc<Kernel>, caller: Caller) -> Arc<Self> {
        let state = State {
            announced: kernel.surface(&caller),
            caller,
            owes_listing: false,
            ignores_notices: false,
            followed_at: None,
        };
        Arc::new(Self {
            kernel,
            state: Mutex::new(state),
            has_listed: Notify::new(),
            polling: Once::new(),
        })
    }

    pub(super) fn follow(self: &Arc<Self>, caller: &Caller, peer: &Peer<RoleServer>) {
        self.state.lock().caller.clone_from(caller);
        self.start_polling(peer);
    }

    pub(super) fn list(self: &Arc<Self>, peer: &Peer<RoleServer>) -> Vec<Arc<Tool>> {
        self.start_polling(peer);
        let mut state = self.state.lock();
        state.announced = self.kernel.surface(&state.caller);
        if std::mem::take(&mut state.owes_listing) {
            state.followed_at = Some(Instant::now());
        }
        self.has_listed.notify_waiters();
        state.announced.clone()
    }

    pub(super) async fn announce_before_reply(&self, peer: &Peer<RoleServer>) {
        let is_claude_code =
            peer.peer_info().is_some_and(|client| client.client_info.name == "claude-code");
        let followed_at = self.state.lock().followed_at;
        let able_at =
            followed_at.filter(|_| is_claude_code).map(|then| then + CLAUDE_CODE_INTERVAL);
        let deadline = able_at.unwrap_or_else(Instant::now).max(Instant::now()) + LONGEST_HOLD;
        let listed = self.has_listed.notified();
        if !self.announce(peer).await {
            return;
        }
        match timeout_at(deadline, listed).await {
            Ok(()) => sleep_until(deadline.min(Instant::now() + AFTER_LISTING)).await,
            Err(_) => self.state.lock().ignores_notices = followed_at.is_none(),
        }
    }

    /// Sends a notice if the list has changed. True if the client is expected to list again.
    async fn announce(&self, peer: &Peer<RoleServer>) -> bool {
        let (has_changed, will_list) = {
            let mut state = self.state.lock();
            let surface = self.kernel.surface(&state.caller);
            let has_changed = differ(&surface, &state.announced);
            state.announced = surface;
            state.owes_listing |= has_changed;
            (has_changed, state.owes_listing && !state.ignores_notices)
        };
        if has_changed {
            peer.notify_tool_list_changed().await.ok();
        }
        will_list
    }

    fn start_polling(self: &Arc<Self>, peer: &Peer<RoleServer>) {
        self.polling.call_once(|| drop(tokio::spawn(poll(Arc::downgrade(self), peer.clone()))));
    }
}

/// The prompts and the resources.
fn extras(kernel: &Kernel) -> (Vec<PromptSpec>, Vec<ResourceSpec>) {
    (kernel.prompts(), kernel.resources())
}

async fn poll(announcer: Weak<Announcer>, peer: Peer<RoleServer>) {
    let Some(mut known) = announcer.upgrade().map(|announcer| extras(&announcer.kernel)) else {
        return;
    };
    loop {
        sleep(POLL).await;
        let Some(announcer) = announcer.upgrade() else { return };
        announcer.kernel.reload().await.ok();
        announcer.announce(&peer).await;
        let (prompts, resources) = std::mem::replace(&mut known, extras(&announcer.kernel));
        if prompts != known.0 {
            peer.notify_prompt_list_changed().await.ok();
        }
        if resources != known.1 {
            peer.notify_resource_list_changed().await.ok();
        }
    }
}

/// Under revision 2026-07-28 only the config changes the list, and notices go to who asks for them.
pub(super) async fn serve_subscription(kernel: &Arc<Kernel>, sink: &SubscriptionSink) {
    let caller = kernel.caller(None).stateless();
    let (mut announced, mut known) = (kernel.surface(&caller), extras(kernel));
    loop {
        sleep(POLL).await;
        kernel.reload().await.ok();
        if differ(&std::mem::replace(&mut announced, kernel.surface(&caller)), &announced) {
            sink.notify_tool_list_changed().await.ok();
        }
        let (prompts, resources) = std::mem::replace(&mut known, extras(kernel));
        if prompts != known.0 {
            sink.notify_prompt_list_changed().await.ok();
        }
        if resources != known.1 {
            sink.notify_resource_list_changed().await.ok();
        }
    }
}

fn differ(one: &[Arc<Tool>], other: &[Arc<Tool>]) -> bool {
    !one.iter().map(|tool| tool.listing()).eq(other.iter().map(|tool| tool.listing()))
}
