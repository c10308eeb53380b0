//! Building a package's command for one platform.

use super::{CrossArgs, Platform};
use crate::cli::tools;
use std::path::PathBuf;
use std::process::Command;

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

pub(super) fn build(platform: &Platform, args: &CrossArgs) -> Result<Built, String> {
    let (mut cargo, mut words) = tools::set_up("build", platform.target)?;
    match platform.is_debug {
        true => cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0"),
        false => cargo.arg("--release"),
    };
    cargo
        .args(["--quiet", "--no-default-features"])
        .args(args.package.iter().map(|package| format!("--package={package}")));
    let (program, package_folder) = tools::program_of(cargo.args(&args.cargo))?;
    words.push(program);
    Ok(Built { words, package_folder })
}
