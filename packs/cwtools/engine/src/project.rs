//! A mod over its lower layers, kept up to date edit by edit.

use std::cell::{OnceCell, RefCell};

use pdx_rules::Rules;
use pdx_script::localisation::{LANGUAGES, language_of};
use pdx_script::{HashMap, HashSet, Sym};

use crate::check::Checker;
use crate::expand::expand;
use crate::file::{File, Kind, Tree};
use crate::findings::Findings;
use crate::harvest::definitions;
use crate::index::{FileId, Index};
use crate::layer::{Cache, Layer, Listed};
use crate::markers::Markers;
use crate::near::Near;

/// When more names change at once, judging every file again is the quicker way.
const MAX_TRACKED_NAMES: usize = 2000;

pub struct Project {
    pub(crate) rules: Rules,
    pub(crate) index: Index,
    /// Every path that the mod has had.
    ids: HashMap<Sym, FileId>,
    /// Those that it has now, sorted by path.
    own: Vec<FileId>,
    /// One bit for each of [`LANGUAGES`] in which the mod has a file.
    pub(crate) languages: u16,
    pub(crate) near: RefCell<Near>,
    pub(crate) markers: Markers,
    /// Those of each name that [`Project::find_markers`] has met.
    pub(crate) strange_words: HashMap<Sym, Box<[Sym]>>,
    /// The dependencies that were not found.
    pub missing: Vec<String>,
    /// Counts the updates that changed something.
    pub epoch: u64,
    /// How many files the last of those checked.
    pub rechecked: usize,
}

impl Project {
    /// `lower` is in load order, and `rules_digest` differs whenever the rules do. The mod has no
    /// files until [`Project::update`].
    pub fn new(
        rules: Rules,
        rules_digest: u64,
        lower: Vec<(Layer, Vec<Listed>)>,
        own: Layer,
        cache: &dyn Cache,
    ) -> Self {
        let mut project = Self {
            rules,
            index: Index::default(),
            ids: HashMap::default(),
            own: Vec::new(),
            languages: 0,
            near: RefCell::default(),
            markers: Markers::default(),
            strange_words: HashMap::default(),
            missing: Vec::new(),
            epoch: 0,
            rechecked: 0,
        };
        lower.into_iter().fold(rules_digest, |below, (layer, listing)| {
            project.add_lower(layer, &listing, below, cache)
        });
        project.index.layers.push(own);
        let replaces =
            project.index.layers.iter().any(|layer| !layer.descriptor.replace_paths.is_empty());
        for id in (0..project.index.files.len()).filter(|_| replaces) {
            project.index.settle(project.index.files[id].path, &mut Vec::new());
        }
        project
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    pub fn has_base_game(&self) -> bool {
        self.index.layers[0].is_base_game
    }

    pub(crate) fn sees_everything(&self) -> bool {
        self.has_base_game() && self.missing.is_empty()
    }

    pub(crate) fn own_files(&self) -> impl Iterator<Item = &File> {
        self.own.iter().map(|&id| &self.index.files[id])
    }

    pub(crate) fn is_own(&self, file: &File) -> bool {
        file.layer + 1 == self.index.layers.len()
    }

    /// Brings the project in line with `listing`, which has all the mod's files, sorted by path.
    pub fn update(&mut self, listing: &[Listed]) {
        let mut changed = Vec::new();
        let mut stale = self.take_listing(listing, &mut changed);
        if stale.is_empty() && changed.is_empty() {
            return;
        }
        for kind in [Kind::Template, Kind::Constants, Kind::Script, Kind::Localisation, Kind::Other]
        {
            let touched = Touched::new(&changed);
            for id in self.own.clone() {
                let file = &self.index.files[id];
                if file.kind == kind && (stale.contains(&id) || touched.any(&file.tree.needs)) {
                    // Its callers need a template's text, which no definition stands for.
                    changed.extend((kind == Kind::Template).then_some(file.path));
                    self.reindex(id, &mut changed);
                    stale.insert(id);
                }
            }
        }
        let languages = self.own_files().filter(|file| file.kind == Kind::Localisation);
        let languages = languages
            .filter_map(|file| language_of(file.path.text()))
            .fold(0, |all, name| all | language_bit(name));
        let all = std::mem::replace(&mut self.languages, languages) != languages;
        let touched = Touched::new(&changed);
        self.rechecked = 0;
        for id in self.own.clone() {
            let file = &self.index.files[id];
            if file.kind != Kind::Other
                && (all || stale.contains(&id) || touched.any(&file.findings.reads))
            {
                let (findings, sets) = Checker::new(self).run(&self.index, file);
                if self.epoch == 0 {
                    self.index.files[id].tree.nodes.take();
                }
                self.index.files[id].findings = findings;
                self.index.files[id].judged.take();
                self.index.set(id, sets, &mut changed);
                self.rechecked += 1;
            }
        }
        if !changed.is_empty() {
            self.reopen_verdicts(changed);
        }
        self.epoch += 1;
    }

    fn reopen_verdicts(&mut self, mut changed: Vec<Sym>) {
        let markers = self.find_markers();
        let all = markers != self.markers
            || changed.len() > MAX_TRACKED_NAMES
            || changed.iter().any(|name| name.is_dynamic());
        self.markers = markers;
        for name in if all { Vec::new() } else { changed.clone() } {
            changed.extend(self.near.get_mut().of(name));
        }
        let touched = Touched::new(&changed);
        for &id in &self.own {
            let File { findings, judged, .. } = &mut self.index.files[id];
            let words = findings.problems.iter().filter_map(|problem| Some(problem.word?.0));
            if all
                || findings
                    .doubts
                    .iter()
                    .map(|doubt| doubt.name)
                    .chain(words)
                    .any(|name| touched.has(name))
            {
                judged.take();
            }
        }
    }

    /// Drops the files that are gone, and returns those that are new or have another text.
    fn take_listing(&mut self, listing: &[Listed], changed: &mut Vec<Sym>) -> HashSet<FileId> {
        let mut gone: HashSet<_> = self.own.drain(..).collect();
        let mut stale = HashSet::default();
        for listed in listing {
            let path = Sym::new(&listed.path);
            let id = *self.ids.entry(path).or_insert_with(|| {
                self.index.files.push(File::new(
                    path,
                    Kind::of(&listed.path, &self.rules),
                    self.index.layers.len() - 1,
                ));
                self.index.files.len() - 1
            });
            self.own.push(id);
            let (is_new, file) = (!gone.remove(&id), &self.index.files[id]);
            if file.kind != Kind::Other
                && (is_new || listed.stamp.is_none() || listed.stamp != file.stamp)
            {
                let text = self.index.read(file);
                if is_new || file.text.get() != Some(&text) {
                    let file = &mut self.index.files[id];
                    (file.text, file.template, file.words) =
                        (text.into(), OnceCell::new(), OnceCell::new());
                    stale.insert(id);
                }
            } else if is_new {
                stale.insert(id);
            }
            self.index.files[id].stamp = listed.stamp;
        }
        for id in gone {
            self.index.define(id, Vec::new(), changed);
            self.index.set(id, Vec::new(), changed);
            let file = &mut self.index.files[id];
            (file.text, file.tree, file.findings) =
                (OnceCell::new(), Tree::default(), Findings::default());
            let path = file.path;
            self.index.settle(path, changed);
        }
        stale
    }

    pub(crate) fn reindex(&mut self, id: FileId, changed: &mut Vec<Sym>) {
        if matches!(self.index.files[id].kind, Kind::Script | Kind::Constants) {
            self.index.files[id].tree = Tree::default();
            self.index.files[id].tree = expand(&self.index, &self.index.files[id]);
        }
        let file = &self.index.files[id];
        let (path, found) = (file.path, definitions(&self.rules, &self.index, file));
        self.index.define(id, found, changed);
        self.index.settle(path, changed);
    }
}

/// Zero for a language that the game does not have.
pub(crate) fn language_bit(name: &str) -> u16 {
    LANGUAGES.iter().position(|known| *known == name).map_or(0, |at| 1 << at)
}

/// A set of names that is quick to test against long lists.
struct Touched(Vec<bool>);

impl Touched {
    fn new(names: &[Sym]) -> Self {
        let mut table = vec![false; names.iter().map(|name| name.index() + 1).max().unwrap_or(0)];
        names.iter().for_each(|name| table[name.index()] = true);
        Self(table)
    }

    fn has(&self, name: Sym) -> bool {
        self.0.get(name.index()) == Some(&true)
    }

    fn any(&self, names: &[Sym]) -> bool {
        !self.0.is_empty() && names.iter().any(|&name| self.has(name))
    }
}
