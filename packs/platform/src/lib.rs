//! A hosted backend for teams that share learnings. Nothing is sent without a URL, and whatever
//! stores something there is a plan. The key stays with the host.

mod backend;
mod credential;
mod feedback;
mod paths;
mod publish;
mod redact;
mod search;

use trw_pack::{Access, Capability, PlanScope, Route, Secret};

const URL_SETTINGS: [&str; 2] = ["$platform_url", "$platform_urls"];

fn posts(paths: &[&str]) -> Vec<Route> {
    URL_SETTINGS.map(|setting| Route::new(setting, &["POST"]).only(paths)).into()
}

trw_pack::pack! {
    name: "platform",
    tools: [publish::trw_publish_learnings, search::trw_search_shared_learnings, feedback::trw_submit_feedback],
    capabilities: [
        Capability::Memory(Access::Read),
        Capability::Http(posts(&[search::PATH])),
        Capability::Secrets(URL_SETTINGS.map(|setting| Secret::bearer(backend::KEY, setting)).into()),
        Capability::Plan(PlanScope { send: posts(&[publish::PATH, feedback::PATH]), ..PlanScope::default() }),
    ],
    settings: backend::Settings,
}
