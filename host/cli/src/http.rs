//! The HTTP door: `/mcp` on loopback, behind a bearer token.

use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use trw_kernel::Kernel;
use trw_state::{SessionId, UserDirs, random_hex};

use crate::launch::variable;
use crate::mcp::Handler;

const TOKEN_FILE: &str = "http-token";
/// rmcp's five minutes would cost an agent its run over a coffee break.
const SESSION_IDLE: Duration = Duration::from_hours(24);

#[derive(clap::Args)]
pub(crate) struct Listener {
    /// A loopback address
    #[arg(long, requires = "http", default_value = "127.0.0.1", value_parser = loopback)]
    host: IpAddr,
    /// 0 takes any that is free
    #[arg(long, requires = "http", default_value_t = 3000)]
    port: u16,
    /// Let any program on this machine in [default: ask for TRW_HTTP_TOKEN, or a generated token]
    #[arg(long, requires = "http")]
    no_token: bool,
}

struct Door {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    /// Hashes compare in constant time.
    token: Option<blake3::Hash>,
}

fn loopback(host: &str) -> Result<IpAddr, &'static str> {
    let address = if host == "localhost" {
        Some(Ipv4Addr::LOCALHOST.into())
    } else {
        host.trim_matches(['[', ']']).parse().ok()
    };
    address.filter(IpAddr::is_loopback).ok_or("only loopback is served, such as 127.0.0.1 or ::1")
}

impl Listener {
    pub(crate) async fn serve(self, kernel: Arc<Kernel>) -> Result<()> {
        let (token, how) = if self.no_token {
            (None, "with no token".into())
        } else {
            token().map(|(token, how)| (Some(token), how))?
        };
        let listener = TcpListener::bind((self.host, self.port)).await;
        let listener = listener.with_context(|| {
            format!("cannot listen on port {}; --port names another", self.port)
        })?;
        let address = listener.local_addr()?;
        let own = [address.to_string(), format!("localhost:{}", address.port())];
        // rmcp checks Host against these, and Origin only once it has a list.
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(own.iter().map(|host| format!("http://{host}")))
            .with_allowed_hosts(["localhost".to_owned(), self.host.to_string()])
            .with_max_request_body_bytes(crate::stdio::MAX_LINE_BYTES)
            .with_json_response(true);
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(SESSION_IDLE);
        let handler = move || Ok(Handler::new(kernel.clone(), true, Some(SessionId::random())));
        let door = Arc::new(Door {
            service: StreamableHttpService::new(handler, Arc::new(sessions), config),
            token,
        });
        eprintln!("Serving http://{address}/mcp {how}");
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file handles, most likely; they come back as connections end.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            // Otherwise each event of a stream would wait 40 ms for an acknowledgement.
            stream.set_nodelay(true).ok();
            let door = door.clone();
            let service = service_fn(move |request| door.clone().answer(request));
            tokio::spawn(
                http1::Builder::new()
                    .timer(TokioTimer::new())
                    .serve_connection(TokioIo::new(stream), service),
            );
        }
    }
}

impl Door {
    async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> hyper::http::Result<Response<BoxBody<Bytes, Infallible>>> {
        let refusal = |status, text: &'static str| {
            (Response::builder().status(status), Full::from(text).boxed())
        };
        let offered = request
            .headers()
            .get(AUTHORIZATION)
            .and_then(|header| header.to_str().ok()?.split_once(' '));
        let offered = offered.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        if request.uri().path() != "/mcp" {
            let (response, body) = refusal(StatusCode::NOT_FOUND, "MCP is served at /mcp\n");
            response.body(body)
        } else if self.token.is_some()
            && self.token != offered.map(|(_, token)| blake3::hash(token.trim().as_bytes()))
        {
            let (response, body) = refusal(
                StatusCode::UNAUTHORIZED,
                "Send the header Authorization: Bearer <token>\n",
            );
            response.header(WWW_AUTHENTICATE, "Bearer").body(body)
        } else {
            Ok(self.service.handle(request).await)
        }
    }
}

/// The token's hash, and where the token is. A generated one is kept, so that clients' configs last.
fn token() -> Result<(blake3::Hash, String)> {
    let (token, place) = match variable("TRW_HTTP_TOKEN") {
        Some(token) => (token.into_encoded_bytes(), "TRW_HTTP_TOKEN".into()),
        None => {
            let state = UserDirs::of_this_user()?.state;
            let _alone = state.lock(&format!("{TOKEN_FILE}.lock"), Duration::from_secs(10))?;
            let kept = state.read(TOKEN_FILE, 4096)?;
            let token = kept
                .clone()
                .unwrap_or_else(|| [(); 4].map(|()| random_hex(12)).concat().into_bytes());
            if kept.is_none() {
                state.replace_privately(TOKEN_FILE, &token)?;
            }
            (token, state.absolute(TOKEN_FILE).display().to_string())
        }
    };
    let token = token.trim_ascii();
    ensure!(
        !token.is_empty() && token.iter().all(u8::is_ascii_graphic),
        "the token in {place} must be ASCII text without spaces"
    );
    Ok((blake3::hash(token), format!("with the token in {place}")))
}
