//! `run.yaml`: what a run is, and whether it is finished.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_manifest::{BadName, Object, TaskType, checked_string};

use super::KernelEvent;
use crate::{Error, Folder, Project, Result, random_hex, yaml};

const PATH_PART_RULE: &str = "use a letter or digit, then those or _ or -, 128 characters at most";

fn is_path_part(text: &str) -> bool {
    text.len() <= 128
        && text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

checked_string!(RunId, "run id", PATH_PART_RULE, is_path_part);
checked_string!(TaskName, "task name", PATH_PART_RULE, is_path_part);

impl RunId {
    pub(super) fn generate() -> Self {
        Self(format!("{}-{}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ"), random_hex(8)))
    }

    /// From an id, or from the path of a run's folder on this machine or any other.
    pub fn from_path(path: &str) -> std::result::Result<Self, BadName> {
        path.trim().rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path).parse()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Complexity {
    Minimal,
    Standard,
    Comprehensive,
}

#[derive(Debug, Serialize)]
pub struct NewRun {
    pub task: TaskName,
    pub objective: String,
    pub task_type: TaskType,
    pub complexity_class: Option<Complexity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prd_scope: Vec<String>,
    pub protected: bool,
}

#[derive(Debug, Clone)]
pub struct Run {
    pub id: RunId,
    /// The run's folder, relative to the workspace.
    pub path: String,
    pub task: String,
    pub objective: String,
    pub task_type: TaskType,
    pub complexity: Option<Complexity>,
    pub status: String,
    /// Never marked abandoned.
    pub protected: bool,
}

#[derive(Deserialize)]
struct Stored {
    run_id: String,
    task: Option<String>,
    objective: Option<String>,
    task_type: Option<TaskType>,
    complexity_class: Option<Complexity>,
    status: Option<String>,
    protected: Option<bool>,
    phase: Option<String>,
    session_metrics: Option<serde::de::IgnoredAny>,
}

impl Run {
    pub fn is_finished(&self) -> bool {
        matches!(self.status.as_str(), "delivered" | "complete" | "failed")
    }

    pub fn is_abandoned(&self) -> bool {
        self.status == "abandoned"
    }

    pub(super) fn file(&self, name: &str) -> String {
        file_in(&self.path, name)
    }

    pub(super) fn write_new(folder: &Folder, path: &str, id: &RunId, run: &NewRun) -> Result<()> {
        let mut record = json!({"run_id": id, "status": "active", "phase": "research"});
        if let (Value::Object(record), Value::Object(fields)) = (&mut record, json!(run)) {
            record.extend(fields);
        }
        folder.replace(&file_in(path, "run.yaml"), yaml::to_yaml(&record).as_bytes())
    }

    pub(super) fn load(folder: &Folder, path: &str, id: &RunId) -> Result<Self> {
        let (_, stored): (_, Stored) = read_record(folder, path)?;
        if stored.run_id != id.as_str() {
            let reason = format!("its run_id {:?} is not the name of its folder", stored.run_id);
            return Err(Error::malformed(&file_in(path, "run.yaml"), reason));
        }
        let mut run = Self {
            id: id.clone(),
            path: path.to_owned(),
            task: stored.task.unwrap_or_default(),
            objective: stored.objective.unwrap_or_default(),
            task_type: stored.task_type.unwrap_or_else(|| "coding".parse().expect("a valid name")),
            protected: stored.protected == Some(true),
            complexity: stored.complexity_class,
            status: stored
                .status
                .map_or_else(|| "active".into(), |status| status.trim().to_lowercase()),
        };
        // The Python server leaves a delivered run `active`, and enters this phase even when the
        // gate refuses. Its logs are git-ignored, so in a clone only the metrics tell.
        if !run.is_finished()
            && stored.phase.is_some_and(|phase| phase == "deliver")
            && (stored.session_metrics.is_some()
                || run.has_event(folder, KernelEvent::Delivered)?)
        {
            run.status = "delivered".into();
        }
        Ok(run)
    }

    pub fn close(&self, project: &Project) -> Result<()> {
        self.set_state(project, "delivered", "deliver")?;
        self.forget_snapshots(project);
        Ok(())
    }

    pub fn reopen(&self, project: &Project) -> Result<Self> {
        self.set_state(project, "active", "implement")?;
        Ok(Self { status: "active".into(), ..self.clone() })
    }

    pub fn abandon(&self, project: &Project) -> Result<()> {
        self.set_state(project, "abandoned", "implement")
    }

    fn set_state(&self, project: &Project, status: &str, phase: &str) -> Result<()> {
        let folder = project.for_writing()?;
        let (bytes, record) = read_record(folder, &self.path)?;
        let changes = [("status".to_owned(), status.into()), ("phase".to_owned(), phase.into())];
        folder.replace(
            &self.file("run.yaml"),
            yaml::with_changes(&bytes, record, Object::from_iter(changes)).as_bytes(),
        )
    }
}

pub(super) fn file_in(run_path: &str, name: &str) -> String {
    format!("{run_path}/meta/{name}")
}

fn read_record<T: serde::de::DeserializeOwned>(
    folder: &Folder,
    run_path: &str,
) -> Result<(Vec<u8>, T)> {
    let path = file_in(run_path, "run.yaml");
    match folder.read(&path, yaml::MAX_BYTES)? {
        Some(bytes) => yaml::parse(&bytes)
            .map_err(|error| Error::malformed(&path, error))
            .map(|record| (bytes, record)),
        None => Err(Error::NotFound { path }),
    }
}
