//! Building a package's command for one platform.

use super::{CrossArgs, Platform};
use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A command that is ready to run.
#[derive(Clone)]
pub(super) struct Built {
    /// The emulator, if it needs one, and then the program.
    pub words: Vec<String>,
    pub package_folder: PathBuf,
}

impl Built {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        command
    }
}

/// Runs a command with its error output shown, and gives its standard output.
fn output_of(command: &mut Command, doing: &str) -> Result<String, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("{doing} needs {program}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(format!("{doing} failed ({})", output.status)),
    }
}

pub(super) fn build(platform: &Platform, args: &CrossArgs) -> Result<Built, String> {
    let mut setup = Command::new("bash");
    setup.args(["-c", include_str!("setup.sh"), "setup", platform.target]);
    let needs = output_of(&mut setup, "setting up")?;
    let lines = |kind| needs.lines().filter_map(move |line| line.strip_prefix(kind));

    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--quiet", "--no-default-features", "--target", platform.target]);
    cargo.arg("--message-format=json-render-diagnostics");
    cargo.envs(lines("env ").filter_map(|line| line.split_once('=')));
    match platform.is_debug {
        true => cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0"),
        false => cargo.arg("--release"),
    };
    cargo.args(args.package.iter().map(|package| format!("--package={package}"))).args(&args.cargo);

    let messages = output_of(&mut cargo, "building")?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let programs = Vec::from_iter(messages.filter_map(|message| {
        let text = |key: &str| message[key].as_str().map(str::to_owned);
        text("executable").zip(text("manifest_path"))
    }));
    let [(program, manifest)] = &programs[..] else {
        return Err(format!(
            "the package has {} programs: choose one with `-- --bin NAME`",
            programs.len()
        ));
    };
    let words = lines("run ").chain([&**program]).map(str::to_owned).collect();
    Ok(Built { words, package_folder: PathBuf::from(manifest).with_file_name("") })
}
