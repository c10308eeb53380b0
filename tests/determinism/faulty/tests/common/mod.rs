//! Running the sample game's command.

use serde_json::Value;
use std::path::Path;
use std::process::Command;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_ninepin-faulty");

/// A ball that falls on a floor, with a fault.
pub fn world(fault: &str) -> String {
    let fault = if fault.is_empty() { String::new() } else { format!("game.fault = '{fault}'") };
    format!(
        "{fault}
        part.floor = {{ solid = {{ shape = 'box', size = [400, 1, 400] }} }}
        part.ball = {{ at = [0, 3, 0], solid = {{ shape = 'sphere', radius = 0.5 }}, body = {{ awake = true }} }}\n"
    )
}

/// The exit status, and the last line of output.
pub fn run(folder: &Path, words: &[&str]) -> (i32, Value) {
    let output = Command::new(PROGRAM)
        .env("RUST_BACKTRACE", "1")
        .current_dir(folder)
        .arg("--json")
        .args(words)
        .output()
        .unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    (output.status.code().unwrap(), serde_json::from_str(text.lines().last().unwrap()).unwrap())
}
