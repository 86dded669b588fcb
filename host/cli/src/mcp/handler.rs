//! Translates between MCP and the kernel's one call entry.

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    Implementation, ListPromptsResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams, ReadResourceResponse,
    ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler};
use tokio::sync::OnceCell;
use trw_kernel::{Caller, Kernel, Request, Turn, UnknownTool};
use trw_state::SessionId;

use super::announcer::{self, Announcer};
use super::{content, progress, roots};

/// Where Codex and Antigravity name the conversation of a call.
const CONVERSATION_KEYS: [&str; 2] = ["threadId", "antigravity.google/root_conversation_id"];

/// A call's place in the order of arrival. rmcp runs requests in any order, so the transport
/// attaches this to each call as it reads it.
#[derive(Clone)]
pub(crate) struct Arrival(Arc<Mutex<Option<Turn>>>);

impl Arrival {
    pub(crate) fn now(kernel: &Kernel) -> Self {
        Self(Arc::new(Mutex::new(Some(kernel.turn()))))
    }
}

/// One connection, or under revision 2026-07-28 over HTTP, one request.
pub(crate) struct Handler {
    kernel: Arc<Kernel>,
    offers_stateless: bool,
    /// Stands for an HTTP session.
    session: Option<SessionId>,
    announcer: Arc<Announcer>,
    roots_offered: OnceCell<()>,
}

impl Drop for Handler {
    fn drop(&mut self) {
        if let Some(session) = self.session.take() {
            let kernel = self.kernel.clone();
            tokio::task::spawn_blocking(move || {
                kernel.leave(&kernel.caller(Some(session.as_str()))).ok()
            });
        }
    }
}

impl Handler {
    pub(crate) fn new(
        kernel: Arc<Kernel>,
        offers_stateless: bool,
        session: Option<SessionId>,
    ) -> Self {
        let announcer =
            Announcer::new(kernel.clone(), kernel.caller(session.as_ref().map(SessionId::as_str)));
        Self { kernel, offers_stateless, session, announcer, roots_offered: OnceCell::new() }
    }

    fn caller(&self, context: &RequestContext<RoleServer>) -> Caller {
        if is_stateless(context) {
            return self.kernel.caller(None).stateless();
        }
        let conversation =
            CONVERSATION_KEYS.iter().find_map(|key| context.meta.get(*key)?.as_str());
        self.kernel.caller(conversation.or(self.session.as_ref().map(SessionId::as_str)))
    }

    async fn settle_workspace(&self, peer: &Peer<RoleServer>) {
        let settle = async || {
            self.kernel.offer_roots(&roots::of(peer).await);
            crate::launch::report_problems(&self.kernel)
                .unwrap_or_else(|error| crate::fail(&error));
        };
        if self.kernel.wants_roots() {
            self.roots_offered.get_or_init(settle).await;
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let config = ServerConfig::new(
            ServerCapabilities::builder()
                .enable_prompts()
                .enable_prompts_list_changed()
                .enable_resources()
                .enable_resources_list_changed()
                .enable_tools()
                .enable_tool_list_changed()
                .build(),
        )
        .with_server_info(Implementation::new("trw", env!("CARGO_PKG_VERSION")))
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        if self.kernel.is_solo() {
            config
        } else {
            config.with_instructions(trw_kernel::INSTRUCTIONS)
        }
    }

    /// 2026-07-28 forbids a list that changes because of a call, and clients choose it if offered.
    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        let newest = if self.offers_stateless {
            ProtocolVersion::V_2026_07_28
        } else {
            ProtocolVersion::LATEST_WITH_INITIALIZE
        };
        ProtocolVersion::known_up_to(&newest).into()
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(
            SubscriptionFilter::builder()
                .tools_list_changed()
                .prompts_list_changed()
                .resources_list_changed()
                .build(),
        )
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        tokio::select! {
            () = context.cancelled() => {}
            () = self.kernel.closed() => {}
            () = announcer::serve_subscription(&self.kernel, context.sink()) => {}
        }
        Ok(())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.settle_workspace(&context.peer).await;
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.settle_workspace(&context.peer).await;
        self.kernel.reload().await.ok();
        let tools = if is_stateless(&context) {
            self.kernel.surface(&self.caller(&context))
        } else {
            self.announcer.list(&context.peer)
        };
        Ok(ListToolsResult::with_all_items(tools.iter().map(|tool| content::tool(tool)).collect()))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.settle_workspace(&context.peer).await;
        Ok(ListResourcesResult::with_all_items(
            self.kernel.resources().into_iter().map(content::resource).collect(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.settle_workspace(&context.peer).await;
        let read =
            self.kernel.read(&request.uri, self.caller(&context)).await.map_err(content::error)?;
        let missing = || {
            ErrorData::resource_not_found(
                "there is no such resource",
                Some(serde_json::json!({"uri": request.uri})),
            )
        };
        Ok(content::resource_contents(&request.uri, read.ok_or_else(missing)?).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.settle_workspace(&context.peer).await;
        Ok(ListPromptsResult::with_all_items(
            self.kernel.prompts().into_iter().map(content::prompt).collect(),
        ))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.settle_workspace(&context.peer).await;
        let text = self
            .kernel
            .prompt(&request.name, request.arguments.unwrap_or_default(), self.caller(&context))
            .await;
        Ok(content::prompt_messages(text.map_err(content::error)?).into())
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (caller, has_session) = (self.caller(&context), !is_stateless(&context));
        let RequestContext { ct, meta, extensions, peer, .. } = context;
        let arrival = extensions.get::<Arrival>().and_then(|arrival| arrival.0.lock().take());
        self.settle_workspace(&peer).await;
        if has_session {
            self.announcer.follow(&caller, &peer);
        }
        let arguments = call.arguments.unwrap_or_default();
        let asks_for_roots = self.kernel.asks_for_roots(&call.name, &arguments);
        let request = Request {
            roots: if asks_for_roots { roots::of(&peer).await } else { Vec::new() },
            tool: call.name.into_owned(),
            arguments,
            caller,
            turn: arrival.unwrap_or_else(|| self.kernel.turn()),
            progress: meta.get_progress_token().map(|token| progress::forward(token, peer.clone())),
        };
        // rmcp discards whatever a cancelled request returns.
        let answer = ct.run_until_cancelled(self.kernel.call(request)).await;
        let answer = answer.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        let answer =
            answer.map_err(|UnknownTool(message)| ErrorData::invalid_params(message, None))?;
        if answer.changed_state && has_session {
            self.announcer.announce_before_reply(&peer).await;
        }
        Ok(content::result(answer.outcome).into())
    }
}

fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}
