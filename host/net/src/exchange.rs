//! One request, and the redirects that follow from it.

use std::io::Read;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, COOKIE, HOST, LOCATION};
use http::{HeaderMap, Method, Request, Response, StatusCode};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use url::{Host, Url};

use crate::Error;

const MAX_REDIRECTS: usize = 5;
const CONNECTING: Duration = Duration::from_secs(20);

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, and the provider that has it is a large C build"
)]
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .tls_config(tls.build())
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("trw-mcp/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
});

/// How long an exchange may take.
#[derive(Debug, Clone, Copy)]
pub struct Patience {
    pub whole: Duration,
    /// For connecting, and again for the start of the answer.
    pub first_byte: Option<Duration>,
}

impl From<Duration> for Patience {
    fn from(whole: Duration) -> Self {
        Self { whole, first_byte: None }
    }
}

/// A body that is still to be read.
pub struct Received {
    /// Where the last redirect led.
    pub url: Url,
    body: ureq::Body,
}

impl Received {
    /// Tells `report` how many bytes have come, and fails beyond `limit`.
    pub fn read(self, limit: u64, mut report: impl FnMut(u64)) -> Result<Vec<u8>, Error> {
        let too_large = || Error::Failed {
            host: self.url.origin().ascii_serialization(),
            cause: format!("the answer is larger than {} MiB", limit >> 20),
        };
        if self.body.content_length().is_some_and(|length| length > limit) {
            return Err(too_large());
        }
        let (mut reader, mut bytes) = (self.body.into_reader(), Vec::new());
        while (&mut reader)
            .take(256 << 10)
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::of(&self.url, cause.into()))?
            > 0
        {
            if bytes.len() as u64 > limit {
                return Err(too_large());
            }
            report(bytes.len() as u64);
        }
        Ok(bytes)
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub(crate) fn checked_url(text: &str) -> Result<Url, Error> {
    let url = Url::parse(text)
        .map_err(|error| Error::Refused(format!("{text} is not a URL: {error}")))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::Refused("a URL must not hold a user name or a password".into()));
    }
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_loopback(&url) => Ok(url),
        _ => {
            Err(Error::Refused(format!("{url} is refused: only HTTPS is used, except on loopback")))
        }
    }
}

/// `admit` sees each request before it goes, and may add headers to that one alone.
pub fn exchange(
    request: Request<&[u8]>,
    patience: impl Into<Patience>,
    admit: impl Fn(&Method, &Url, &mut HeaderMap) -> Result<(), Error>,
) -> Result<Response<Received>, Error> {
    let (mut head, mut body) = request.into_parts();
    let patience = patience.into();
    let (mut url, started) = (checked_url(&head.uri.to_string())?, Instant::now());
    // They follow from the URL and the body. Another `Host` could reach a neighbour of a listed host.
    head.headers.remove(HOST);
    head.headers.remove(CONTENT_LENGTH);
    for _ in 0..=MAX_REDIRECTS {
        let mut headers = head.headers.clone();
        admit(&head.method, &url, &mut headers)?;
        let response = send(
            &head.method,
            &url,
            headers,
            body,
            Patience { whole: patience.whole.saturating_sub(started.elapsed()), ..patience },
        )
        .map_err(|cause| Error::of(&url, cause))?;
        let status = response.status();
        let target =
            response.headers().get(LOCATION).and_then(|to| url.join(to.to_str().ok()?).ok());
        let Some(target) = target.filter(|_| [301, 302, 303, 307, 308].contains(&status.as_u16()))
        else {
            return Ok(response.map(|body| Received { url, body }));
        };
        let target = checked_url(target.as_str())?;
        if is_loopback(&target) && !is_loopback(&url) {
            return Err(Error::Refused(format!(
                "{} redirects to this machine",
                url.origin().ascii_serialization()
            )));
        }
        if target.origin() != url.origin() {
            head.headers.remove(AUTHORIZATION);
            head.headers.remove(COOKIE);
        }
        // A write that was moved is sent again as it was: as a GET it would seem to have been done.
        if status == StatusCode::SEE_OTHER && head.method != Method::HEAD {
            (head.method, body) = (Method::GET, &[]);
            head.headers.remove(CONTENT_TYPE);
        }
        url = target;
    }
    Err(Error::of(&url, ureq::Error::TooManyRedirects))
}

fn send(
    method: &Method,
    url: &Url,
    headers: HeaderMap,
    body: &[u8],
    Patience { whole, first_byte }: Patience,
) -> Result<Response<ureq::Body>, ureq::Error> {
    let mut request = Request::builder().method(method).uri(url.as_str()).body(())?;
    *request.headers_mut() = headers;
    let config = AGENT
        .configure_request(request)
        .timeout_global(Some(whole))
        .timeout_connect(first_byte.or(Some(CONNECTING)))
        .timeout_recv_response(first_byte);
    // A proxy would see what goes to loopback in the clear.
    let request = if is_loopback(url) { config.proxy(None) } else { config }.build();
    let takes_none =
        body.is_empty() && ![Method::POST, Method::PUT, Method::PATCH].contains(method);
    if takes_none { AGENT.run(request) } else { AGENT.run(request.map(|()| body)) }
}
