//! Standalone mode: keeps one project between calls, and brings it up to date for each.

use std::cell::RefCell;
use std::fs;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use pdx_engine::query::{Answer, Failure};
use pdx_engine::{Descriptor, Project};
use serde_json::{Map, Value, json};
use trw_pack::workspace::{self, File};
use trw_pack::{Output, dirs, host};

use crate::discovery::find_mod;
use crate::envelope;
use crate::files::Files;
use crate::rules::RuleFiles;
use crate::settings::Settings;
use crate::sources::{HostCache, Lower, game_folder, surroundings, workspace_layer};
use crate::watch::Watch;

pub(crate) const SOURCE: &str = "trw-mcp-standalone";
const MAX_RULE_PROBLEMS: usize = 3;

/// What an answer depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needs {
    Rules,
    Mod,
    Everything,
}

struct Session {
    project: Project,
    /// If any of these five changes, the project is built anew.
    settings: Settings,
    /// `None` while only the rules have been asked about.
    own: Option<Mod>,
    rules: Watch,
    game: Watch,
    dependencies: Watch,
    /// The [`Files::version`] that the project reflects.
    version: Option<u64>,
    warnings: Vec<String>,
}

#[derive(Clone, PartialEq)]
struct Mod {
    folder: String,
    descriptor: Descriptor,
    /// A digest of those that the workspace may hold.
    dependencies: u64,
}

thread_local!(static KEPT: RefCell<(Files, Option<Session>)> = RefCell::default());

pub(crate) fn answer(
    settings: Settings,
    mut sent: Map<String, Value>,
    needs: Needs,
    ask: fn(&Project, Map<String, Value>) -> Answer,
) -> Output {
    let outcome = KEPT.with_borrow_mut(|(files, kept)| {
        let session = refresh(files, kept, settings, needs)?;
        for (_, path) in
            sent.iter_mut().filter(|(key, _)| ["file", "directory"].contains(&key.as_str()))
        {
            *path = within_mod(path.as_str().unwrap_or_default(), session.folder())?.into();
        }
        let mut output = envelope::success(SOURCE, ask(&session.project, sent)?);
        if needs == Needs::Everything {
            session.qualify(&mut output.data);
        }
        Ok(output)
    });
    outcome.unwrap_or_else(|failure| envelope::failure(SOURCE, failure))
}

fn refresh<'a>(
    files: &mut Files,
    kept: &'a mut Option<Session>,
    settings: Settings,
    needs: Needs,
) -> Result<&'a Session, Failure> {
    let own = if needs == Needs::Rules { None } else { Some(current_mod(files, kept.as_ref())?) };
    let current = kept.take().and_then(|mut session| {
        let is_current = session.settings == settings
            && !session.rules.has_changed(RuleFiles::find)
            && own.as_ref().is_none_or(|own| {
                session.own.as_ref() == Some(own)
                    && !session.game.has_changed(Lower::game)
                    && !session
                        .dependencies
                        .has_changed(|| Lower::dependencies(&own.descriptor, &files.all))
            });
        is_current.then_some(session)
    });
    let session = kept.insert(match current {
        Some(session) => session,
        None => Session::open(settings, own, &files.all)?,
    });
    if !session.project.has_rules() {
        session.rules.expire();
    }
    if needs != Needs::Rules && session.version.replace(files.version) != Some(files.version) {
        session.project.update(&files.listing(session.folder()));
    }
    Ok(session)
}

fn current_mod(files: &mut Files, kept: Option<&Session>) -> Result<Mod, Failure> {
    files.poll().map_err(|error| {
        Failure::new(
            "project_not_supported",
            error.message,
            "Start the server in the mod's folder, or pass --workspace.",
        )
    })?;
    let unchanged = kept.filter(|session| session.version == Some(files.version));
    unchanged.and_then(|session| session.own.clone()).map_or_else(|| Mod::find(&files.all), Ok)
}

impl Mod {
    fn find(files: &[File]) -> Result<Self, Failure> {
        let folder = find_mod(files, &workspace::launch_folder().unwrap_or_default())?;
        let descriptor = workspace_layer(&folder).descriptor;
        let others = (!descriptor.dependencies.is_empty()).then(|| surroundings(files, &folder));
        Ok(Self { folder, descriptor, dependencies: FixedState::default().hash_one(others) })
    }
}

/// An absolute path, or one that begins with the mod's folder, is understood too.
fn within_mod(path: &str, folder: &str) -> Result<String, Failure> {
    let outside = || {
        Failure::new(
            "outside_workspace",
            format!("{path} is not within the mod."),
            "Give the path relative to the folder of descriptor.mod.",
        )
    };
    let slashed = path.replace('\\', "/");
    let relative = workspace::relative(&slashed).map_err(|_| outside())? + "/";
    let is_absolute = slashed.starts_with('/') || slashed.contains(":/");
    let inner = relative
        .strip_prefix(folder)
        .or((!is_absolute).then_some(&relative))
        .ok_or_else(outside)?;
    Ok(inner.trim_end_matches('/').to_owned())
}

impl Session {
    fn open(settings: Settings, own: Option<Mod>, files: &[File]) -> Result<Self, Failure> {
        host::progress(0, Some(2), "Reading the rules");
        let (rule_files, rules_watch) = Watch::look(RuleFiles::find)?;
        let rules = rule_files.load();
        let mut warnings: Vec<_> = rules
            .problems
            .iter()
            .take(MAX_RULE_PROBLEMS)
            .map(|problem| format!("A rule file has a fault: {problem}"))
            .collect();
        host::progress(1, Some(2), "Indexing");
        let (base, game) =
            Watch::look(|| own.as_ref().map_or(Ok(Lower::default()), |_| Lower::game()))?;
        let top = workspace_layer(own.as_ref().map_or("", |own| &own.folder));
        let (mods, dependencies) = Watch::look(|| {
            own.as_ref()
                .map_or(Ok(Lower::default()), |own| Lower::dependencies(&own.descriptor, files))
        })?;
        let layers = base.layers.into_iter().chain(mods.layers).collect();
        let mut project = Project::new(rules, rules_watch.digest, layers, top, &HostCache);
        project.missing = mods.missing;
        warnings.extend(gaps(&project, &settings));
        Ok(Self {
            project,
            settings,
            own,
            rules: rules_watch,
            game,
            dependencies,
            version: None,
            warnings,
        })
    }

    fn folder(&self) -> &str {
        self.own.as_ref().map_or("", |own| &own.folder)
    }

    /// Says what the answer could not take into account.
    fn qualify(&self, envelope: &mut Value) {
        envelope["vanillaCache"] = match game_folder().filter(|_| self.project.has_base_game()) {
            Some(game) => {
                json!({"available": true, "source": "mod_plus_vanilla", "gamePath": game})
            }
            None => json!({"available": false, "source": "mod_only"}),
        };
        if !self.warnings.is_empty() {
            envelope["warnings"] = json!(self.warnings);
        }
        if !self.project.has_rules() {
            envelope["status"] = "partial".into();
        }
    }
}

fn gaps(project: &Project, settings: &Settings) -> Vec<String> {
    let mut gaps = Vec::new();
    if !project.has_rules() {
        let place = settings.rules.as_deref().unwrap_or("any editor's storage");
        gaps.push(format!(
            "There are no CWT rules in {place}, so only syntax is checked. {}",
            Project::HOW_TO_GET_RULES
        ));
    }
    if !project.has_base_game() {
        let remedy = match &settings.game_path {
            Some(path) => {
                format!("{path} has no common folder: --game-path must name the game's own.")
            }
            None => "Pass --game-path to include it.".into(),
        };
        gaps.push(format!("The base game is not indexed, so names that it might define are counted as unverifiable, not reported. {remedy}"));
    }
    let holds_cwb = || {
        dirs::named("cache")
            .iter()
            .any(|folder| fs::exists(folder.join("stl.cwb")).unwrap_or(false))
    };
    if settings.cache.as_ref().is_some_and(|path| path.ends_with(".cwb"))
        || (!project.has_base_game() && holds_cwb())
    {
        gaps.push("A .cwb file is a dump of .NET objects that only CWTools itself can read. Pass --game-path instead: the game is indexed once, and cached.".into());
    }
    if !project.missing.is_empty() {
        gaps.push(format!("These dependencies were not found, so names that they might define are unverifiable: {}. Pass their folder as --mods.", project.missing.join("; ")));
    }
    gaps
}
