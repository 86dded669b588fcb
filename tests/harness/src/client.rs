//! One connection. It has no threads, so a timing holds no hand-over of ours.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Copy)]
pub enum Link {
    /// As Python and Rust clients connect.
    Pipes,
    /// As Node clients connect. A read that waits too long fails.
    Sockets,
}

pub struct Client {
    child: Child,
    input: Option<Box<dyn Write + Send>>,
    output: BufReader<Box<dyn Read + Send>>,
    last_id: u64,
    replies: HashMap<u64, Value>,
    /// Whatever arrived that was not a reply to a request of ours.
    pub unasked: Vec<Value>,
    /// The length of the last line read.
    pub last_line_bytes: usize,
}

impl Client {
    pub fn spawn(mut command: Command, link: Link) -> Self {
        let (child, input, output): (_, Box<dyn Write + Send>, Box<dyn Read + Send>) = match link {
            Link::Pipes => {
                let mut child =
                    command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
                let (input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
                (child, Box::new(input), Box::new(output))
            }
            Link::Sockets => {
                let [(input, stdin), (output, stdout)] =
                    [(); 2].map(|()| UnixStream::pair().unwrap());
                output.set_read_timeout(Some(PATIENCE)).unwrap();
                let child = command
                    .stdin(OwnedFd::from(stdin))
                    .stdout(OwnedFd::from(stdout))
                    .spawn()
                    .unwrap();
                (child, Box::new(input), Box::new(output))
            }
        };
        let output = BufReader::with_capacity(1 << 16, output);
        Self {
            child,
            input: Some(input),
            output,
            last_id: 0,
            replies: HashMap::new(),
            unasked: Vec::new(),
            last_line_bytes: 0,
        }
    }

    pub fn connect(command: Command, link: Link) -> Self {
        let mut client = Self::spawn(command, link);
        client.initialize(json!({}));
        client
    }

    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let client = json!({"name": "trw-harness", "version": "1"});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client});
        let reply = self.request("initialize", hello);
        self.notify("notifications/initialized", json!({}));
        reply["result"].clone()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(format!("{message}\n").as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn start(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn start_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.start("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Files the next message. False at the end of the output.
    pub fn read(&mut self) -> bool {
        let mut line = String::new();
        // A server that was killed may have reset the socket, or left half a line.
        match self.output.read_line(&mut line) {
            Err(error) if error.kind() != std::io::ErrorKind::ConnectionReset => {
                panic!("no answer: {error}")
            }
            _ if !line.ends_with('\n') => return false,
            _ => self.last_line_bytes = line.len(),
        }
        let message: Value =
            serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON on stdout: {line}"));
        match message["id"].as_u64().filter(|_| message.get("method").is_none()) {
            Some(id) => drop(self.replies.insert(id, message)),
            None => self.unasked.push(message),
        }
        true
    }

    pub fn has_reply(&self, id: u64) -> bool {
        self.replies.contains_key(&id)
    }

    /// The whole JSON-RPC reply.
    pub fn wait(&mut self, id: u64) -> Value {
        while !self.has_reply(id) {
            assert!(self.read(), "the server ended before it answered request {id}");
        }
        self.replies.remove(&id).unwrap()
    }

    /// Takes the next notification or request of the server's with this method.
    pub fn wait_for(&mut self, method: &str) -> Value {
        loop {
            if let Some(at) = self.unasked.iter().position(|message| message["method"] == method) {
                return self.unasked.remove(at);
            }
            assert!(self.read(), "the server ended before it sent {method}");
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        self.wait(id)
    }

    /// A call's structured result, as `Err` if it is marked as an error.
    pub fn finish(&mut self, id: u64) -> Result<Value, Value> {
        let mut reply = self.wait(id);
        assert!(reply.get("result").is_some(), "{reply}");
        let structured = reply["result"]["structuredContent"].take();
        if reply["result"]["isError"] == true { Err(structured) } else { Ok(structured) }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, Value> {
        let id = self.start_call(tool, arguments);
        self.finish(id)
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        match self.call(tool, arguments) {
            Ok(result) => result,
            Err(failure) => panic!("{tool} failed: {failure}"),
        }
    }

    /// Expects a failure with this code and a next step, and returns the whole result.
    #[track_caller]
    pub fn fails(&mut self, code: &str, tool: &str, arguments: Value) -> Value {
        let failure = self.call(tool, arguments).expect_err(tool);
        assert_eq!(failure["error"]["code"], code, "{failure}");
        assert!(failure["error"]["next_steps"].is_array(), "{failure}");
        failure
    }

    pub fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", json!({}))["result"]["tools"].take())
            .unwrap()
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn signal(&self, name: &str) {
        crate::succeed(
            Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.child.id())),
        );
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    /// Reads what is left, and waits for the process.
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        while self.read() {}
        self.child.wait().unwrap()
    }

    /// Asks until `holds`, for what the server does in its own time.
    #[track_caller]
    pub fn eventually(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        while !holds(self) {
            assert!(started.elapsed() < Duration::from_secs(20), "it never happened that {what}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Resident memory. Needs Linux.
    pub fn rss_mib(&self) -> f64 {
        let status = self.proc_file("status");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }

    /// Needs Linux.
    pub fn threads(&self) -> usize {
        std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap().count()
    }

    /// Processor time in clock ticks. Needs Linux.
    pub fn cpu_ticks(&self) -> u64 {
        let stat = self.proc_file("stat");
        let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
        fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// What each of its file descriptors is, but for the three that it was given. Needs Linux.
    pub fn open_files(&self) -> Vec<String> {
        let descriptors =
            std::fs::read_dir(format!("/proc/{}/fd", self.child.id())).unwrap().flatten();
        let own =
            descriptors.filter(|fd| !["0", "1", "2"].iter().any(|given| fd.file_name() == *given));
        own.filter_map(|fd| Some(fd.path().read_link().ok()?.display().to_string())).collect()
    }

    fn proc_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.child.id())).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.kill();
    }
}
