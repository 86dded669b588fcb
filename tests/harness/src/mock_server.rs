//! An HTTP server on loopback that answers as a test tells it to.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone)]
pub struct Heard {
    pub method: String,
    /// With the query.
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

pub struct MockAnswer {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl MockAnswer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    /// A `content-length` given here stands, even if it is wrong.
    #[must_use]
    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }
}

pub struct MockServer {
    /// Such as `127.0.0.1:4321`.
    pub address: String,
    heard: Arc<Mutex<Vec<Heard>>>,
}

impl MockServer {
    /// Each request has its own thread, so `answer` may sleep.
    pub fn start(answer: impl Fn(&Heard) -> MockAnswer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { address: listener.local_addr().unwrap().to_string(), heard: Arc::default() };
        let shared = Arc::new((answer, server.heard.clone()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || {
                    let request = read(&stream)?;
                    shared.1.lock().unwrap().push(request.clone());
                    write(&stream, shared.0(&request)).ok()
                });
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// Oldest first.
    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Option<Heard> {
    let mut reader = BufReader::new(stream);
    // A TLS greeting may hold no line end to wait for.
    reader.fill_buf().ok()?.first().filter(|first| first.is_ascii_uppercase())?;
    let mut lines =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let [method, path, _] =
        lines.next()?.split(' ').map(String::from).collect::<Vec<_>>().try_into().ok()?;
    let pairs = lines.filter_map(|line| {
        line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
    });
    let headers: BTreeMap<_, _> = pairs.collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(Some(0), |length| length.parse().ok())?];
    reader.read_exact(&mut body).ok()?;
    Some(Heard { method, path, headers, body })
}

fn write(
    mut stream: &TcpStream,
    MockAnswer { status, mut headers, body }: MockAnswer,
) -> std::io::Result<()> {
    if headers.iter().all(|(name, _)| name != "content-length") {
        headers.push(("content-length".into(), body.len().to_string()));
    }
    let headers: String =
        headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    stream.write_all(
        &[
            format!("HTTP/1.1 {status} Mock\r\nconnection: close\r\n{headers}\r\n").as_bytes(),
            &body,
        ]
        .concat(),
    )
}
