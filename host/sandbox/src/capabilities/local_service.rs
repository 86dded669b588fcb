//! Calls a loopback service that is announced in a file.
//!
//! A manifest may name any environment variable, so a message quotes one's value only if that is a
//! folder.

use std::cell::Cell;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, StatusCode};
use serde_json::Value;
use trw_manifest::{LocalService, Object};
use url::Url;

use super::Imports;
use crate::Call;
use crate::bindings::trw::pack::local_service::{Error, Host, Reply};

const PATIENCE: Duration = Duration::from_secs(30);
const MAX_ANNOUNCEMENT_BYTES: u64 = 1 << 20;
const MAX_REQUEST_BYTES: usize = 1 << 20;
const MAX_REPLY_BYTES: u64 = 8 << 20;

impl Host for Imports {
    fn post(&mut self, body: String) -> Result<Reply, Error> {
        let scope = self.any_scope()?;
        let undeclared = || Error::Denied("The pack declares no local service.".into());
        let service = scope.manifest.local_service().ok_or_else(undeclared)?;
        if body.len() > MAX_REQUEST_BYTES {
            return Err(Error::TooLarge(format!(
                "A request holds at most {} MiB.",
                MAX_REQUEST_BYTES >> 20
            )));
        }
        let mut causes = Vec::new();
        for (label, file) in announcements(service, &scope.call)? {
            match Endpoint::read(&file, service, &scope.call)
                .and_then(|endpoint| endpoint.post(&body))
            {
                Ok(reply) => return Ok(reply),
                Err(cause) => causes.push(format!("{label} {cause}.")),
            }
        }
        Err(Error::Failed(causes.join(" ")))
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    // Other names make `var_os` panic on some systems.
    let is_name = !name.is_empty() && !name.contains(['=', '\0']);
    is_name.then(|| env::var_os(name))?.filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The files to try, each with what a message calls it.
fn announcements(service: &LocalService, call: &Call) -> Result<Vec<(String, PathBuf)>, Error> {
    let labelled = |path: &str| {
        let file = absolute(&call.launch.user.expand(path), call);
        (file.display().to_string(), file)
    };
    let set =
        service.setting.as_ref().and_then(|name| call.settings.get(name)?.as_str()).map(labelled);
    let named = set.or_else(|| {
        let name = service.variable.as_ref()?;
        Some((format!("The file that {name} names"), absolute(&variable(name)?, call)))
    });
    if let Some((label, file)) = named {
        return match file.is_file() {
            true => Ok(vec![(label, file)]),
            false => Err(Error::NotFound(format!("{label} does not exist."))),
        };
    }
    let found: Vec<_> = service
        .places
        .iter()
        .map(|place| labelled(place))
        .filter(|(_, file)| file.is_file())
        .collect();
    if found.is_empty() {
        let first = service.places.first().map(|place| labelled(place).0).unwrap_or_default();
        return Err(Error::NotFound(format!(
            "None of its usual places, such as {first}, has the file that announces it."
        )));
    }
    Ok(found)
}

/// Tidied as text: links are not followed, since the service does not follow them either.
fn absolute(path: &Path, call: &Call) -> PathBuf {
    let joined = call.launch.working_dir.as_deref().unwrap_or(Path::new("/")).join(path);
    joined.components().fold(PathBuf::new(), |mut tidy, part| {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            part => tidy.push(part),
        }
        tidy
    })
}

/// The folders that this server is meant for, and what says so. Only the first source counts.
fn identity(service: &LocalService, call: &Call) -> (Vec<PathBuf>, String) {
    if let Some(named) = &call.launch.named_workspace {
        return (vec![named.clone()], "--workspace".into());
    }
    if !call.roots.is_empty() {
        return (call.roots.clone(), "the client's MCP roots".into());
    }
    let set = service
        .workspace_variables
        .iter()
        .find_map(|name| Some((vec![variable(name)?], name.clone())));
    set.unwrap_or_else(|| {
        (Vec::from_iter(call.launch.working_dir.clone()), "the working directory".into())
    })
}

fn is_same_folder(a: &Path, b: &Path) -> bool {
    a == b || (cfg!(windows) && a.as_os_str().eq_ignore_ascii_case(b))
}

struct Endpoint {
    url: Url,
    token: String,
}

/// Each error continues a sentence that begins with the file's name.
impl Endpoint {
    fn read(file: &Path, service: &LocalService, call: &Call) -> Result<Self, String> {
        let mut text = String::new();
        let read = fs::File::open(file)
            .and_then(|file| file.take(MAX_ANNOUNCEMENT_BYTES).read_to_string(&mut text));
        read.map_err(|error| format!("cannot be read: {error}"))?;
        let members: Object = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|_| "is not a whole JSON object; it may be half written".to_owned())?;
        if let Some((name, value)) =
            service.expect.iter().find(|(name, value)| members.get(*name) != Some(value))
        {
            return Err(format!("is of another kind or version: its {name} is not {value}"));
        }
        let member = |name: &str| {
            members
                .get(name)
                .and_then(Value::as_str)
                .filter(|text| !text.is_empty())
                .ok_or(format!("has no {name}"))
        };
        let url = Url::parse(member(&service.url_field)?).ok().filter(trw_net::is_loopback);
        let url = url.ok_or(format!(
            "has a {} that is not on this machine, so nothing was sent",
            service.url_field
        ))?;
        let token = member(&service.token_field)?.to_owned();
        if let Some(field) = &service.workspace_field {
            let (theirs, (ours, source)) =
                (absolute(member(field)?.as_ref(), call), identity(service, call));
            let ours: Vec<_> = ours.iter().map(|folder| absolute(folder, call)).collect();
            if !ours.iter().any(|folder| is_same_folder(folder, &theirs)) {
                let shown = |folder: &PathBuf| {
                    if folder.is_dir() {
                        folder.display().to_string()
                    } else {
                        "a folder that does not exist".into()
                    }
                };
                let ours = ours.iter().map(shown).collect::<Vec<_>>().join(" or ");
                return Err(format!(
                    "serves {}, but the workspace is {ours}, from {source}, so nothing was sent",
                    shown(&theirs)
                ));
            }
        }
        Ok(Self { url, token })
    }

    fn post(&self, body: &str) -> Result<Reply, String> {
        let request = Request::post(self.url.as_str()).header(CONTENT_TYPE, "application/json");
        let request =
            request.header(AUTHORIZATION, format!("Bearer {}", self.token)).body(body.as_bytes());
        let request = request.map_err(|_| "has a token that cannot go into a header".to_owned())?;
        let is_redirect = Cell::new(false);
        let response =
            trw_net::exchange(request, PATIENCE, |_, _, _| match is_redirect.replace(true) {
                true => Err(trw_net::Error::Refused(String::new())),
                false => Ok(()),
            });
        let response = response.map_err(|error| match error {
            trw_net::Error::Refused(_) => {
                "names a service that redirects, or a URL that is not allowed".to_owned()
            }
            trw_net::Error::Timeout(_) => format!("names a service that is busy: {error}"),
            trw_net::Error::Failed { .. } => format!("is stale: {error}"),
        })?;
        if response.status() == StatusCode::UNAUTHORIZED {
            return Err("is stale: the service refuses its token".into());
        }
        let status = response.status().as_u16();
        let body = response
            .into_body()
            .read(MAX_REPLY_BYTES, drop)
            .map_err(|error| format!("names a service whose answer is lost: {error}"))?;
        Ok(Reply {
            status,
            body: String::from_utf8_lossy(&body).replace(&self.token, "***").into_bytes(),
        })
    }
}
