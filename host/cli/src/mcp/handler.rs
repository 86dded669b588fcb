//! Translates between MCP and the kernel's one call entry.

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, RequestMetaObject, Resource, ResourceContents,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler};
use tokio::sync::OnceCell;
use trw_kernel::{Caller, Kernel, RESOURCES, Request, Turn, UnknownTool};
use trw_manifest::Effect;

use super::announcer::Announcer;
use super::{progress, roots};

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

pub(crate) struct Handler {
    kernel: Arc<Kernel>,
    announcer: Arc<Announcer>,
    roots_offered: OnceCell<()>,
}

impl Handler {
    pub(crate) fn new(kernel: Arc<Kernel>) -> Self {
        Self { announcer: Announcer::new(kernel.clone()), kernel, roots_offered: OnceCell::new() }
    }

    fn caller(&self, meta: &RequestMetaObject) -> Caller {
        self.kernel.caller(CONVERSATION_KEYS.iter().find_map(|key| meta.get(*key)?.as_str()))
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
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_resources()
                .enable_tools()
                .enable_tool_list_changed()
                .build(),
        )
        .with_server_info(Implementation::new("trw", env!("CARGO_PKG_VERSION")))
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
        .with_instructions(trw_kernel::INSTRUCTIONS)
    }

    /// 2026-07-28 forbids a list that changes because of a call, and clients choose it if offered.
    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        ProtocolVersion::known_up_to(&ProtocolVersion::LATEST_WITH_INITIALIZE).into()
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
        let tools = self.announcer.list(&context.peer);
        Ok(ListToolsResult::with_all_items(tools.iter().map(|tool| listed(tool)).collect()))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let listed = RESOURCES.iter().map(|resource| {
            Resource::new(resource.uri, resource.name)
                .with_description(resource.description)
                .with_mime_type(resource.media_type)
        });
        Ok(ListResourcesResult::with_all_items(listed.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let resource = RESOURCES.iter().find(|resource| resource.uri == request.uri);
        let resource = resource
            .ok_or_else(|| ErrorData::resource_not_found("there is no such resource", None))?;
        self.settle_workspace(&context.peer).await;
        let text = self.kernel.read(resource, self.caller(&context.meta)).await;
        let text = text.map_err(|failure| ErrorData::internal_error(failure.message, None))?;
        Ok(ReadResourceResult::new(vec![
            ResourceContents::text(text, resource.uri).with_mime_type(resource.media_type),
        ])
        .into())
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let RequestContext { ct, meta, extensions, peer, .. } = context;
        let arrival = extensions.get::<Arrival>().and_then(|arrival| arrival.0.lock().take());
        self.settle_workspace(&peer).await;
        let caller = self.caller(&meta);
        self.announcer.follow(&caller, &peer);
        let request = Request {
            tool: call.name.into_owned(),
            arguments: call.arguments.unwrap_or_default(),
            caller,
            turn: arrival.unwrap_or_else(|| self.kernel.turn()),
            progress: meta.get_progress_token().map(|token| progress::forward(token, peer.clone())),
        };
        // rmcp discards whatever a cancelled request returns.
        let answer = ct.run_until_cancelled(self.kernel.call(request)).await;
        let answer = answer.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        let answer =
            answer.map_err(|UnknownTool(message)| ErrorData::invalid_params(message, None))?;
        if answer.changed_state {
            self.announcer.announce_before_reply(&peer).await;
        }
        Ok(match answer.outcome {
            Ok(result) => CallToolResult::structured(result),
            Err(failure) => CallToolResult::structured_error(failure.into_json()),
        }
        .into())
    }
}

/// Headless Codex runs a tool unasked only if it is read-only, or neither destructive nor open-world.
fn listed(tool: &trw_kernel::Tool) -> Tool {
    let hints = ToolAnnotations::new().open_world(false);
    let hints = if tool.effect == Effect::Record {
        hints.destructive(false)
    } else {
        hints.read_only(true)
    };
    Tool::new(tool.name.to_string(), tool.description.clone(), tool.input_schema.clone())
        .annotate(hints)
}
