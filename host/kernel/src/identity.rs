//! Who is calling.

use serde::Serialize;
use trw_state::SessionId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    pub(crate) session: SessionId,
    pub(crate) source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    #[serde(rename = "TRW_SESSION_ID")]
    Variable,
    McpContext,
    Process,
    /// Revision 2026-07-28, in which nothing may stand in for a conversation.
    Stateless,
}

impl Caller {
    pub(crate) fn of_process(named: Option<SessionId>) -> Self {
        match named {
            Some(session) => Self { session, source: Source::Variable },
            None => Self { session: SessionId::random(), source: Source::Process },
        }
    }

    pub fn stateless(self) -> Self {
        Self { source: Source::Stateless, ..self }
    }

    /// The session under which its runs are pinned.
    pub(crate) fn pin_key(&self) -> Option<&SessionId> {
        (self.source != Source::Stateless).then_some(&self.session)
    }

    /// The caller of a request that names its conversation. `TRW_SESSION_ID` still comes first.
    pub(crate) fn within(&self, conversation: Option<&str>) -> Self {
        match conversation.and_then(|id| id.parse().ok()) {
            Some(session) if self.source == Source::Process => {
                Self { session, source: Source::McpContext }
            }
            _ => self.clone(),
        }
    }
}
