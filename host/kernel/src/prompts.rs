//! The prompts of packs.

use std::sync::Arc;

use trw_manifest::{Effect, Object, PromptSpec, ToolSpec};

use crate::context::Context;
use crate::failure::Result;
use crate::text::clip;
use crate::{Caller, Content, Failure, Kernel, Tool, arguments};

impl Kernel {
    pub fn prompts(&self) -> Vec<PromptSpec> {
        self.view().offered_packs().flat_map(|pack| pack.manifest().prompts.clone()).collect()
    }

    pub async fn prompt(
        self: &Arc<Self>,
        name: &str,
        given: Object,
        caller: Caller,
    ) -> Result<Content> {
        self.turn().wait().await;
        let context = Context::new(self, self.view(), caller, None);
        let offer =
            context.view.offer(|pack| pack.prompts.iter().find(|spec| spec.name.as_str() == name));
        let (pack, spec) = offer.ok_or_else(|| {
            Failure::invalid_arguments(format!("There is no prompt {}.", clip(name, 100)))
        })?;
        let PromptSpec { name, description, input_schema } = spec.clone();
        let like_a_tool = Tool::of_pack(
            pack,
            &ToolSpec { name, description, effect: Effect::Read, input_schema },
            false,
        );
        let call = context.call_of(
            pack,
            format!("prompt:{}", spec.name),
            Effect::Read,
            arguments::check(&like_a_tool, given)?,
        )?;
        Content::of(context.output(pack, call).await?, "text/plain")
    }
}
