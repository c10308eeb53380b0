//! `cross`: a package's golden corpus on every platform.

mod build;

use super::golden::DEFAULT_FOLDER;
use super::report::note;
use super::{Failure, Report};
use crate::check::printable;
use build::{Built, build};
use serde_json::{Value, json};
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub(super) struct CrossArgs {
    /// The platforms: x86_64, debug, aarch64, s390x, i686, wasm32, windows, armv7, riscv64, or all
    /// [default: the first seven]
    #[arg(value_name = "PLATFORM")]
    platforms: Vec<String>,
    /// The package whose program calls `ninepin::cli::main` [default: the one in this folder]
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,
    /// The corpus [default: tests/determinism in the package]
    #[arg(long, value_name = "FOLDER")]
    corpus: Option<PathBuf>,
    /// How many seconds the corpus may take on one platform
    #[arg(long, value_name = "S", default_value = "1200", value_parser = clap::value_parser!(u64).range(1..=86400))]
    timeout: u64,
    /// More arguments for `cargo build`
    #[arg(last = true, value_name = "CARGO ARGUMENTS")]
    cargo: Vec<String>,
}

struct Platform {
    name: &'static str,
    target: &'static str,
    is_debug: bool,
}

const fn release(name: &'static str, target: &'static str) -> Platform {
    Platform { name, target, is_debug: false }
}

/// The first is the one that a platform which differs is compared with.
const PLATFORMS: &[Platform] = &[
    release("x86_64", "x86_64-unknown-linux-gnu"),
    Platform { name: "debug", target: "x86_64-unknown-linux-gnu", is_debug: true },
    release("aarch64", "aarch64-unknown-linux-gnu"),
    release("s390x", "s390x-unknown-linux-gnu"),
    release("i686", "i686-unknown-linux-gnu"),
    release("wasm32", "wasm32-wasip1"),
    release("windows", "x86_64-pc-windows-gnu"),
    release("armv7", "armv7-unknown-linux-gnueabihf"),
    release("riscv64", "riscv64gc-unknown-linux-gnu"),
];
const BY_DEFAULT: usize = 7;

pub(super) fn cross(args: &CrossArgs) -> Result<Report, Failure> {
    let mut report = Report::default();
    report.line(format_args!(
        "{:<9}{:<10}{:>7}  {:<18}{:>7}  outcome",
        "platform", "back end", "ticks", "hash", "seconds"
    ));
    let mut rows = Vec::new();
    let platforms = chosen(&args.platforms)?;
    for (platform, row) in platforms.iter().zip(play_each(&platforms, args)) {
        let mut row = row.unwrap_or_else(|why| json!({ "ok": false, "error": why }));
        let text = |key: &str| {
            row[key]
                .as_str()
                .map_or_else(|| row.get(key).map_or("-".into(), Value::to_string), printable)
        };
        report.line(format_args!(
            "{:<9}{:<10}{:>7}  {:<18}{:>7}  {}",
            platform.name,
            text("simd"),
            text("ticks"),
            text("hash"),
            text("seconds"),
            printable(&outcome(&row)),
        ));
        row["platform"] = platform.name.into();
        rows.push(row);
    }
    if let Some(row) = rows.iter().find(|row| row["tick"].is_u64()) {
        ["platform", "tick", "stage", "differences"]
            .into_iter()
            .for_each(|key| report.field(key, row[key].clone()));
        report.is_desync = true;
    } else if let Some(row) = rows.iter().find(|row| row["ok"] != true) {
        report.error =
            Some(format!("{}: {}", row["platform"].as_str().unwrap_or_default(), outcome(row)));
    } else if let Some(row) = rows.first() {
        ["ticks", "hash"].into_iter().for_each(|key| report.field(key, row[key].clone()));
    }
    report.field("platforms", rows);
    Ok(report)
}

fn chosen(names: &[String]) -> Result<Vec<&'static Platform>, Failure> {
    let is_known = |name: &&String| *name == "all" || PLATFORMS.iter().any(|it| it.name == *name);
    if let Some(name) = names.iter().find(|name| !is_known(name)) {
        let known = Vec::from_iter(PLATFORMS.iter().map(|platform| platform.name)).join(", ");
        let name = printable(name);
        return Err(Failure::bad_input(format!(
            "there is no platform `{name}`\n  help: they are {known}"
        )));
    }
    let is_named = |it: &&Platform| names.iter().any(|name| name == "all" || name == it.name);
    Ok(match names {
        [] => PLATFORMS[..BY_DEFAULT].iter().collect(),
        _ => PLATFORMS.iter().filter(is_named).collect(),
    })
}

/// An emulator is slow and takes one core, so each platform plays while the next is built.
fn play_each(platforms: &[&Platform], args: &CrossArgs) -> Vec<Result<Value, String>> {
    let (ready, builds) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for platform in platforms {
                note(format_args!("{}: building for {}", platform.name, platform.target));
                ready.send(build(platform, args)).ok();
            }
        });
        builds.iter().map(|built| play(&built?, args)).collect()
    })
}

/// What `golden` says on a platform. If that is a desync, the first platform's build drives this
/// one's to find the stage and the fields.
fn play(built: &Built, args: &CrossArgs) -> Result<Value, String> {
    let corpus = args.corpus.clone().unwrap_or(built.package_folder.join(DEFAULT_FOLDER));
    let corpus = std::path::absolute(corpus).map_err(|error| error.to_string())?;
    let golden = |built: &Built| {
        let mut command = built.command();
        command.args(["--json", "golden"]).arg(&corpus);
        command
    };
    let (began, timeout) = (Instant::now(), Duration::from_secs(args.timeout));
    let mut row = last_line(golden(built), timeout)?;
    row["seconds"] = began.elapsed().as_secs().into();
    if row["tick"].is_u64() {
        let traced = build(&PLATFORMS[0], args).and_then(|host| {
            let mut command = golden(&host);
            command.arg(format!("--against={}", shell_words::join(&built.words)));
            last_line(command, timeout)
        });
        if let Some(traced) = traced.ok().filter(|traced| traced["tick"].is_u64()) {
            for key in ["tick", "stage", "count", "differences", "growth", "trials"] {
                row[key] = traced[key].clone();
            }
        }
    }
    Ok(row)
}

/// The object that a command ends its output with.
fn last_line(mut command: Command, timeout: Duration) -> Result<Value, String> {
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| format!("it cannot be started: {error}"))?;
    let ((done, output), pipe) = (mpsc::channel(), child.stdout.take());
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        done.send(bytes)
    });
    let Ok(output) = output.recv_timeout(timeout) else {
        child.kill().and_then(|()| child.wait()).ok();
        return Err(format!("it hung: it had not finished in {timeout:?}"));
    };
    let status = child.wait().map_err(|error| error.to_string())?;
    let last = String::from_utf8_lossy(&output).lines().last().map(serde_json::from_str::<Value>);
    let object = last.and_then(Result::ok).filter(|object| object["ok"] == status.success());
    object.ok_or_else(|| format!("it died, or is no Ninepin command ({status})"))
}

fn outcome(row: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    if row["ok"] == true {
        return "every tick has its golden hash".into();
    }
    if !row["tick"].is_u64() {
        return format!("FAILED: {}", text(&row["error"]).lines().next().unwrap_or_default());
    }
    let trials = row["trials"].as_array().into_iter().flatten();
    let trial = trials.into_iter().find(|trial| trial["desync"]["tick"] == row["tick"]);
    let stage = row["stage"].as_str().map(|stage| format!(", stage `{stage}`")).unwrap_or_default();
    let [path, a, b] = ["path", "a", "b"].map(|key| text(&row["differences"][0][key]));
    let name = trial.map(|trial| text(&trial["name"])).unwrap_or_default();
    format!("DESYNC in {name} at tick {}{stage}: {path}: {a} against {b}", row["tick"])
}
