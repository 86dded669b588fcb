//! The project's learnings.

use serde_json::json;
use trw_manifest::{Access, Capability};
use trw_state::learnings;

use super::{Imports, record};
use crate::bindings::trw::pack::memory::{Error, Host, Query};

const MAX_RESULTS: u32 = 1000;
const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_TAGS: usize = 50;

impl Host for Imports {
    fn search(&mut self, query: Query) -> Result<Vec<String>, Error> {
        let memory = self.scope(&Capability::Memory(Access::Read))?.project()?.memory();
        let Query { text, tags, status, offset, limit } = query;
        // The index serves one search at a time, and a search cannot be interrupted.
        if text.len() > MAX_TEXT_BYTES
            || tags.iter().flat_map(|tag| tag.split(',')).count() > MAX_TAGS
        {
            return Err(Error::TooLarge("The query is too long.".into()));
        }
        let (offset, limit) = (offset as usize, limit.min(MAX_RESULTS) as usize);
        let found = memory.search(&learnings::Query {
            text,
            tags,
            status,
            offset,
            limit,
            min_impact: 0.0,
        })?;
        Ok(found.learnings.iter().map(|learning| json!(learning).to_string()).collect())
    }

    fn get(&mut self, id: String) -> Result<String, Error> {
        let (learning, newer) =
            self.scope(&Capability::Memory(Access::Read))?.project()?.memory().get(&id)?;
        let mut learning = json!(learning);
        learning["superseded_by"] = newer.into();
        Ok(learning.to_string())
    }

    fn update(&mut self, id: String, changes: String) -> Result<Vec<String>, Error> {
        let memory = self.scope(&Capability::Memory(Access::Write))?.project()?.memory();
        Ok(memory.update(&id, record(&id, &changes)?)?)
    }
}
