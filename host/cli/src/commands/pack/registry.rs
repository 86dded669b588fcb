//! Requests to one repository of an OCI registry, logged in as Docker would.

use std::cell::RefCell;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use docker_credential::{
    CredentialRetrievalError as Missing, DockerCredential, get_credential_from_reader,
};
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use serde_json::Value;
use trw_net::Received;
use url::Url;

use super::download::TIMEOUT;

pub(super) const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const MAX_JSON_BYTES: u64 = 4 << 20;

pub(super) struct Registry {
    host: String,
    /// Ends in `/v2/<repository>/`.
    pub(super) base: Url,
    authorization: RefCell<Option<HeaderValue>>,
}

pub(super) fn body_of(response: Response<Received>) -> Result<Vec<u8>> {
    Ok(response.into_body().read(MAX_JSON_BYTES, drop)?)
}

impl Registry {
    pub(super) fn new(host: &str, repository: &str) -> Result<Self> {
        let address = if host == "docker.io" { "registry-1.docker.io" } else { host };
        let mut base = Url::parse(&format!("https://{address}/v2/{repository}/"))?;
        // As Docker does, a registry on this machine may do without TLS.
        let speaks_tls = || {
            trw_net::exchange(
                Request::get(base.as_str()).body(&[][..]).expect("a URL"),
                TIMEOUT,
                |_, _, _| Ok(()),
            )
            .is_ok()
        };
        if trw_net::is_loopback(&base) && !speaks_tls() {
            base.set_scheme("http").expect("both are special schemes");
        }
        Ok(Self { host: host.to_owned(), base, authorization: RefCell::default() })
    }

    /// `path` is relative to the repository, or a whole URL. `None` is a 404.
    pub(super) fn send(
        &self,
        method: &Method,
        path: &str,
        content: (&str, &[u8]),
    ) -> Result<Option<Response<Received>>> {
        let url = self.base.join(path)?;
        let attempt = || {
            let request = Request::builder()
                .method(method)
                .uri(url.as_str())
                .header(ACCEPT, format!("{MANIFEST_TYPE}, */*"));
            let request = if content.0.is_empty() {
                request
            } else {
                request.header(CONTENT_TYPE, content.0)
            };
            anyhow::Ok(trw_net::exchange(request.body(content.1)?, TIMEOUT, |_, url, headers| {
                // Blobs are often served from elsewhere, which must not see the login.
                let login = self
                    .authorization
                    .borrow()
                    .clone()
                    .filter(|_| url.origin() == self.base.origin());
                headers.extend(login.map(|login| (AUTHORIZATION, login)));
                Ok(())
            })?)
        };
        let mut response = attempt()?;
        // Wherever a redirect has led, that place must not choose where the password goes.
        if response.status() == StatusCode::UNAUTHORIZED
            && response.body().url.origin() == self.base.origin()
        {
            let challenge = response
                .headers()
                .get(WWW_AUTHENTICATE)
                .and_then(|challenge| challenge.to_str().ok());
            self.authorization.replace(self.log_in(challenge.unwrap_or_default())?);
            response = attempt()?;
        }
        match response.status() {
            status if status.is_success() => Ok(Some(response)),
            StatusCode::NOT_FOUND => Ok(None),
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                Err(self.refusal(status))
            }
            status => bail!(
                "{} answered {status}: {:.300}",
                self.host,
                String::from_utf8_lossy(&body_of(response)?)
            ),
        }
    }

    pub(super) fn get(&self, path: &str) -> Result<Option<Response<Received>>> {
        self.send(&Method::GET, path, ("", &[]))
    }

    fn refusal(&self, status: StatusCode) -> anyhow::Error {
        let cause = self
            .credential()
            .err()
            .map(|cause| format!(". Docker's credentials could not be read: {cause:#}"))
            .unwrap_or_default();
        anyhow::anyhow!(
            "{0} answered {status}. Check the repository's name, and log in with `docker login {0}`{cause}",
            self.host
        )
    }

    fn credential(&self) -> Result<Option<DockerCredential>> {
        let folder = std::env::var_os("DOCKER_CONFIG")
            .map(Into::into)
            .or_else(|| Some(std::env::home_dir()?.join(".docker")));
        let Some(Ok(bytes)) =
            folder.map(|folder: std::path::PathBuf| std::fs::read(folder.join("config.json")))
        else {
            return Ok(None);
        };
        let mut config: trw_manifest::Object =
            serde_json::from_slice(&bytes).context("config.json")?;
        // With a store Docker passes over the passwords in the file, and the library would not.
        if config.get("credsStore").is_some_and(|store| store.is_string() && store != "") {
            config.remove("auths");
        }
        let server =
            if self.host == "docker.io" { "https://index.docker.io/v1/" } else { &self.host };
        match get_credential_from_reader(Value::Object(config).to_string().as_bytes(), server) {
            Ok(credential) => Ok(Some(credential)),
            Err(Missing::NoCredentialConfigured) => Ok(None),
            Err(Missing::HelperFailure { stdout, .. })
                if stdout.contains("credentials not found") =>
            {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    fn log_in(&self, challenge: &str) -> Result<Option<HeaderValue>> {
        let credential = self.credential().unwrap_or_default();
        let basic = match &credential {
            Some(DockerCredential::UsernamePassword(user, password)) => {
                Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
            }
            _ => None,
        };
        let challenges = http_auth::parse_challenges(challenge).unwrap_or_default();
        let Some(bearer) =
            challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Ok(basic.map(HeaderValue::try_from).transpose()?);
        };
        let given = |wanted: &'static str| {
            let values =
                bearer.params.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(wanted));
            values.map(move |(_, value)| (wanted, value.to_unescaped()))
        };
        let mut realm =
            Url::parse(&given("realm").next().context("the registry names no place to log in")?.1)?;
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        form.extend_pairs(given("service").chain(given("scope")));
        let (request, body) = if let Some(DockerCredential::IdentityToken(token)) = &credential {
            form.extend_pairs([
                ("grant_type", "refresh_token"),
                ("client_id", "trw-mcp"),
                ("refresh_token", token),
            ]);
            (
                Request::post(realm.as_str())
                    .header(CONTENT_TYPE, "application/x-www-form-urlencoded"),
                form.finish(),
            )
        } else {
            realm.set_query(Some(&form.finish()));
            (
                basic.into_iter().fold(Request::get(realm.as_str()), |request, login| {
                    request.header(AUTHORIZATION, login)
                }),
                String::new(),
            )
        };
        let response =
            trw_net::exchange(request.body(body.as_bytes())?, TIMEOUT, |_, _, _| Ok(()))?;
        if !response.status().is_success() {
            return Err(self.refusal(response.status()));
        }
        let answer: Value = serde_json::from_slice(&body_of(response)?)
            .context("the registry's login gave no JSON")?;
        let token = answer["token"]
            .as_str()
            .or(answer["access_token"].as_str())
            .context("the registry's login gave no token")?;
        Ok(Some(format!("Bearer {token}").try_into()?))
    }
}
