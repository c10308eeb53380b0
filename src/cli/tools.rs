//! Running the other programs that a build needs.

use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub(super) fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// Runs a command with its error output shown, and gives its standard output.
pub(super) fn output_of(command: &mut Command, doing: &str) -> Result<String, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("{doing} needs {program}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(format!("{doing} failed ({})", output.status)),
    }
}

/// Makes this machine ready for a target. It gives a Cargo command for that, and the words that go before its programs.
pub(super) fn set_up(verb: &str, target: &str) -> Result<(Command, Vec<String>), String> {
    let mut setup = Command::new("bash");
    let needs = output_of(
        setup.args(["-c", include_str!("cross/setup.sh"), "setup", target]),
        "setting up",
    )?;
    let (lines, mut build) = (
        |kind| needs.lines().filter_map(move |line| line.strip_prefix(kind)),
        cargo_for(verb, target),
    );
    build.envs(lines("env ").filter_map(|line| line.split_once('=')));
    Ok((build, lines("run ").map(str::to_owned).collect()))
}

pub(super) fn cargo_for(verb: &str, target: &str) -> Command {
    let mut build = cargo();
    build.args([verb, "--target", target, "--message-format=json-render-diagnostics"]);
    build
}

/// Runs such a build, and gives its one program or module with its package's folder.
pub(super) fn program_of(build: &mut Command) -> Result<(String, PathBuf), String> {
    let messages = output_of(build, "building")?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let programs = Vec::from_iter(messages.filter_map(|message| {
        let text = |key: &str| message[key].as_str().map(str::to_owned);
        let is_module = message["target"]["crate_types"] == serde_json::json!(["cdylib"]);
        let module = message["filenames"][0].as_str().filter(|_| is_module).map(str::to_owned);
        text("executable").or(module).zip(text("manifest_path"))
    }));
    match &programs[..] {
        [(program, manifest)] => Ok((program.clone(), PathBuf::from(manifest).with_file_name(""))),
        _ => Err(format!(
            "the package has {} programs: choose one with `-- --bin NAME`",
            programs.len()
        )),
    }
}
