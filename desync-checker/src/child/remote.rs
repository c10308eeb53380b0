//! The parent's end. Threads work the pipes, so that no child can make it wait past its timeout.

use super::{Answer, CHILD_ARGUMENT, Hello, Line, PROTOCOL, Request, read_line, write_message};
use crate::Error;
use crate::check::run::{Look, Mark, Origin, Side, Trouble};
use ninepin_fixed::state::{Fields, TickHash, from_bytes, to_bytes};
use ninepin_fixed::{Simulation, TickInputs};
use std::collections::VecDeque;
use std::io::{self, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How many of the child's own last lines are told if it fails.
const LAST_WORDS: usize = 6;
/// How long a child that is done with gets to exit by itself.
const GRACE: Duration = Duration::from_secs(1);

type Words = Arc<Mutex<VecDeque<String>>>;

pub(crate) struct Remote {
    process: Process,
    mark: Mark,
}

struct Process {
    child: Child,
    /// Dropping it closes the child's input.
    requests: Option<Sender<Vec<u8>>>,
    messages: Receiver<io::Result<Vec<u8>>>,
    words: Words,
    error_reader: Option<JoinHandle<()>>,
    timeout: Duration,
}

impl Remote {
    /// The inner error is why the child failed.
    pub fn start<S: Simulation>(
        command: Command,
        origin: &Origin<S>,
        timeout: Duration,
    ) -> Result<Result<Remote, String>, Error> {
        let greeted = Process::spawn(command, timeout).and_then(|mut process| {
            let hello = serde_json::from_slice::<Hello>(&process.receive()?);
            Ok((hello.map_err(|_| process.failure("did not greet as a child does"))?, process))
        });
        let (hello, mut process) = match greeted {
            Ok(greeted) => greeted,
            Err(why) => return Ok(Err(why)),
        };
        if hello.protocol != PROTOCOL {
            return Err(Error::OtherProtocol(hello.protocol));
        }
        if hello.identity != S::identity() {
            return Err(Error::OtherRevision(S::identity(), hello.identity));
        }
        let (setup, state) = (origin.setup.clone(), origin.state.as_ref().map(to_bytes));
        Ok(process.ask_mark(&Request::Start { setup, state }).map(|mark| Remote { process, mark }))
    }
}

impl Process {
    fn spawn(mut command: Command, timeout: Duration) -> Result<Process, String> {
        command
            .arg(CHILD_ARGUMENT)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| {
            format!("the other build, {:?}, cannot be started: {error}", command.get_program())
        })?;
        let (requests, to_write) = mpsc::channel::<Vec<u8>>();
        let (found, messages) = mpsc::sync_channel(1);
        let words = Words::default();
        if let Some(mut input) = child.stdin.take() {
            thread::spawn(move || {
                to_write.iter().try_for_each(|it| write_message(&mut input, &it))
            });
        }
        child.stdout.take().map(|output| listen(output, Some(found), words.clone()));
        let error_reader = child.stderr.take().map(|errors| listen(errors, None, words.clone()));
        Ok(Process { child, requests: Some(requests), messages, words, error_reader, timeout })
    }

    fn receive(&mut self) -> Result<Vec<u8>, String> {
        let what = match self.messages.recv_timeout(self.timeout) {
            Ok(Ok(message)) => return Ok(message),
            Ok(Err(error)) => format!("sent what cannot be read ({error})"),
            Err(RecvTimeoutError::Timeout) => {
                format!("hung: it gave no answer in {:?}", self.timeout)
            }
            Err(RecvTimeoutError::Disconnected) => match self.wait() {
                Some(status) => format!("died ({status})"),
                None => "closed its output".into(),
            },
        };
        Err(self.failure(&what))
    }

    fn ask(&mut self, request: &Request) -> Result<Answer, String> {
        self.requests.iter().for_each(|requests| _ = requests.send(to_bytes(request)));
        match from_bytes(&self.receive()?) {
            Ok(Answer::Refused(why)) => Err(format!("the other build refused: {why}")),
            Ok(answer) => Ok(answer),
            Err(why) => Err(self.failure(&format!("sent what cannot be read ({why})"))),
        }
    }

    fn ask_mark(&mut self, request: &Request) -> Result<Mark, String> {
        if let Answer::Mark(mark) = self.ask(request)? { Ok(mark) } else { Err(self.out_of_turn()) }
    }

    fn out_of_turn(&self) -> String {
        self.failure("answered another question")
    }

    fn failure(&self, what: &str) -> String {
        let words = self.words.lock().map(|words| Vec::from(words.clone()).join(" | "));
        match words.unwrap_or_default() {
            words if words.is_empty() => format!("the other build {what}"),
            words => format!("the other build {what}, having said «{words}»"),
        }
    }

    /// Waits a moment for it to exit, and for the last of its error output.
    fn wait(&mut self) -> Option<std::process::ExitStatus> {
        let deadline = Instant::now() + GRACE;
        loop {
            let status = self.child.try_wait().ok()?;
            let is_read = self.error_reader.as_ref().is_none_or(JoinHandle::is_finished);
            if status.is_some() && is_read || Instant::now() > deadline {
                return status;
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.requests = None;
        if self.wait().is_none() {
            self.child.kill().and_then(|()| self.child.wait()).ok();
        }
    }
}

/// Reads a pipe to its end, passing on its messages and keeping the last of its other lines.
fn listen(
    pipe: impl Read + Send + 'static,
    messages: Option<SyncSender<io::Result<Vec<u8>>>>,
    words: Words,
) -> JoinHandle<()> {
    thread::spawn(move || {
        let mut pipe = BufReader::new(pipe);
        while let Some(line) = read_line(&mut pipe).transpose() {
            let message = match line {
                Ok(Line::Noise(line)) if is_of_a_backtrace(&line) => continue,
                Ok(Line::Noise(line)) => {
                    let Ok(mut words) = words.lock() else { return };
                    words.push_back(line);
                    let extra = words.len().saturating_sub(LAST_WORDS);
                    words.drain(..extra);
                    continue;
                }
                Ok(Line::Message(message)) => Ok(message),
                Err(error) => Err(error),
            };
            let is_last = message.is_err();
            if messages.as_ref().is_some_and(|to| to.send(message).is_err()) || is_last {
                return;
            }
        }
    })
}

/// A backtrace would push the panic's own message out of the last words.
fn is_of_a_backtrace(line: &str) -> bool {
    let line = line.trim_start();
    let is_a_frame = line.split_once(": ").is_some_and(|(first, _)| first.parse::<u16>().is_ok());
    is_a_frame
        || line.starts_with("at ") && line.contains(".rs:")
        || line.contains("RUST_BACKTRACE")
}

impl<S: Simulation> Side<S> for Remote {
    fn step(&mut self, inputs: &TickInputs<S::Input>) -> Result<(), Trouble> {
        self.mark =
            self.process.ask_mark(&Request::Step(to_bytes(inputs))).map_err(Trouble::Broke)?;
        Ok(())
    }

    fn mark(&self) -> Mark {
        self.mark
    }

    fn stages(&mut self) -> Result<Vec<(String, TickHash)>, Trouble> {
        match self.process.ask(&Request::Stages).map_err(Trouble::Broke)? {
            Answer::Stages(stages) => Ok(stages),
            _ => Err(Trouble::Broke(self.process.out_of_turn())),
        }
    }

    fn fields(&mut self, look: Look) -> Result<Fields, Trouble> {
        match self.process.ask(&Request::Fields(look)).map_err(Trouble::Broke)? {
            Answer::Fields(fields) => Ok(fields),
            _ => Err(Trouble::Broke(self.process.out_of_turn())),
        }
    }
}
