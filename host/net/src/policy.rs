//! Decides where one pack may send what, and keeps its secrets from it.

use http::header::{ACCEPT_ENCODING, AUTHORIZATION, CONTENT_ENCODING, RANGE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response};
use trw_manifest::{Object, Route, Secret};
use url::Url;

use crate::blank::blank;
use crate::exchange::checked_url;
use crate::{Error, Patience, exchange, is_loopback};

#[derive(Default)]
pub struct Policy {
    routes: Vec<(Site, Route)>,
    secrets: Vec<(Site, Secret, String)>,
}

/// A host and port, and the path under which a setting's service lies.
struct Site {
    url: Url,
    has_subdomains: bool,
    /// A bare `localhost` or `127.0.0.1` does not stand for every service of this machine.
    port: Option<u16>,
}

impl Site {
    fn all(host: &str, settings: &Object) -> Vec<Self> {
        let Some(setting) = host.strip_prefix('$') else {
            return Self::parse(host).into_iter().collect();
        };
        let value = settings.get(setting);
        let values =
            value.into_iter().chain(value.and_then(|list| list.as_array()).into_iter().flatten());
        values.filter_map(|value| Self::parse(value.as_str()?.trim())).collect()
    }

    fn parse(text: &str) -> Option<Self> {
        let name = text.trim_start_matches("*.");
        let url = Url::parse(&if name.contains("://") {
            name.to_owned()
        } else {
            format!("https://{name}")
        })
        .ok()?;
        Some(Self { has_subdomains: name != text, port: url.port_or_known_default(), url })
    }

    fn holds(&self, url: &Url) -> bool {
        let (own, host) =
            (self.url.host_str().unwrap_or_default(), url.host_str().unwrap_or_default());
        let is_below = || {
            host.strip_suffix(own).is_some_and(|start| start.ends_with('.')) && !is_loopback(url)
        };
        self.port == url.port_or_known_default()
            && if self.has_subdomains { is_below() } else { host == own }
    }

    /// What follows the site's own path, if the URL is the site's.
    fn path_of<'a>(&self, url: &'a Url) -> Option<&'a str> {
        let path = url.path().strip_prefix(self.url.path().trim_end_matches('/'))?;
        (self.holds(url) && (path.is_empty() || path.starts_with('/'))).then_some(path)
    }

    fn serves(&self, route: &Route, method: &Method, url: &Url) -> bool {
        let fits = |path: &str| {
            let is_listed = |listed: &String| {
                listed.strip_suffix('*').map_or(path == listed, |start| path.starts_with(start))
            };
            route.paths.is_empty() || route.paths.iter().any(is_listed)
        };
        route.methods.iter().any(|listed| listed == method.as_str())
            && self.path_of(url).is_some_and(fits)
    }
}

impl Policy {
    /// Each secret comes with its value.
    pub fn new<'a>(
        routes: impl Iterator<Item = &'a Route>,
        secrets: impl IntoIterator<Item = (&'a Secret, String)>,
        settings: &Object,
    ) -> Self {
        let mut policy = Self::default();
        for route in routes {
            policy.routes.extend(
                Site::all(&route.host, settings).into_iter().map(|site| (site, route.clone())),
            );
        }
        for (secret, value) in secrets {
            policy.secrets.extend(
                Site::all(&secret.host, settings)
                    .into_iter()
                    .map(|site| (site, secret.clone(), value.clone())),
            );
        }
        policy
    }

    pub fn leaves_this_machine(&self) -> bool {
        self.routes.iter().any(|(site, _)| !is_loopback(&site.url))
    }

    /// The URL's origin, if the request may be sent.
    pub fn allows(&self, method: &Method, url: &str) -> Result<String, Error> {
        let url = checked_url(url)?;
        let origin = url.origin().ascii_serialization();
        if self.routes.iter().any(|(site, route)| site.serves(route, method, &url)) {
            return Ok(origin);
        }
        Err(Error::Refused(format!(
            "{method} {origin}{} is not among the requests that the pack declares",
            url.path()
        )))
    }

    /// Blocks. A secret that the host repeats is blanked out of the answer.
    pub fn send(
        &self,
        request: Request<&[u8]>,
        patience: impl Into<Patience>,
        limit: u64,
    ) -> Result<Response<Vec<u8>>, Error> {
        let response = exchange(request, patience, |method, url, headers| {
            self.allows(method, url.as_str())?;
            self.add_secrets(url, headers)
        });
        let (mut head, body) = response.map_err(|error| self.blanked_error(error))?.into_parts();
        let has_secret = self.secrets.iter().any(|(site, ..)| site.path_of(&body.url).is_some());
        if has_secret
            && head.headers.get(CONTENT_ENCODING).is_some_and(|coding| coding != "identity")
        {
            return Err(Error::Refused(
                "the answer to a request with a secret is compressed".into(),
            ));
        }
        let mut body = body.read(limit, drop)?;
        self.blank(&mut body);
        for value in head.headers.values_mut() {
            let mut bytes = value.as_bytes().to_vec();
            self.blank(&mut bytes);
            *value = HeaderValue::from_bytes(&bytes).expect("as valid as before");
        }
        Ok(Response::from_parts(head, body))
    }

    fn add_secrets(&self, url: &Url, headers: &mut HeaderMap) -> Result<(), Error> {
        for (_, secret, value) in
            self.secrets.iter().filter(|(site, ..)| site.path_of(url).is_some())
        {
            let (name, value) = match &secret.header {
                Some(name) => (HeaderName::try_from(name).ok(), value.clone()),
                None => (Some(AUTHORIZATION), format!("Bearer {value}")),
            };
            let (Some(name), Ok(mut value)) = (name, HeaderValue::try_from(value)) else {
                return Err(Error::Refused(format!(
                    "the value of {} cannot go into a header",
                    secret.name
                )));
            };
            value.set_sensitive(true);
            headers.insert(name, value);
            // In a compressed answer, or in pieces of one, it could not be found again.
            headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
            headers.remove(RANGE);
        }
        Ok(())
    }

    fn blank(&self, bytes: &mut [u8]) {
        self.secrets.iter().for_each(|(.., value)| blank(bytes, value));
    }

    /// A redirect's address is the other side's text too.
    fn blanked_error(&self, error: Error) -> Error {
        let Error::Refused(why) = error else { return error };
        let mut bytes = why.into_bytes();
        self.blank(&mut bytes);
        Error::Refused(format!("{:.400}", String::from_utf8_lossy(&bytes)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_needs_a_listed_host_port_method_and_path() {
        let routes = [
            Route::new("api.example.com", &["GET"]),
            Route::new("*.cdn.example.org", &["GET"]).only(&["/files/*"]),
            Route::new("localhost:8080", &["POST"]),
            Route::new("$backend", &["POST"]).only(&["/v1/search"]),
        ];
        let mut settings = Object::new();
        settings.insert(
            "backend".into(),
            vec!["https://team.example.net/api/", "http://plain.example.net"].into(),
        );
        let policy = Policy::new(routes.iter(), [], &settings);
        for (method, url, is_allowed) in [
            ("GET", "https://API.example.com/any?q=1", true),
            ("POST", "https://api.example.com/", false),
            ("GET", "http://api.example.com/", false),
            ("GET", "https://api.example.com:8443/", false),
            ("GET", "https://api.example.com.evil.test/", false),
            ("GET", "https://api.example.com@evil.test/", false),
            ("GET", "https://a.cdn.example.org/files/x", true),
            ("GET", "https://a.cdn.example.org/files/../admin", false),
            ("GET", "https://notcdn.example.org/files/x", false),
            ("POST", "http://localhost:8080/", true),
            ("POST", "http://localhost:8081/", false),
            ("POST", "https://team.example.net/api/v1/search", true),
            ("POST", "https://team.example.net/v1/search", false),
            ("POST", "https://team.example.net/api/v1/learnings", false),
            ("POST", "http://plain.example.net/v1/search", false),
        ] {
            assert_eq!(
                policy.allows(&method.parse().unwrap(), url).is_ok(),
                is_allowed,
                "{method} {url}"
            );
        }
    }
}
