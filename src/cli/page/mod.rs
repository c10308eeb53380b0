//! `page`

mod module;
mod project;
mod scripts;

use super::failure::shown;
use super::{Failure, Report};
use crate::{AnyGame, AnyMatch, Game, Simulation};
use project::Project;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct PageArgs {
    /// The package with the game's program [default: the one whose command this is]
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// It changes nothing: the module is always built for speed
    #[arg(long = "fast", hide = true)]
    _fast: bool,
    /// More arguments for `cargo build`
    #[arg(last = true, value_name = "CARGO")]
    cargo: Vec<String>,
}

pub(super) fn page(args: &PageArgs) -> Result<Report, Failure> {
    let (page, package, module_bytes) = build(args).map_err(Failure::bad_input)?;
    let mut report = Report::default();
    for (name, folder) in [("page", &page), ("package", &package)] {
        report.row(name, shown(folder));
        report.field(name, folder.to_string_lossy());
    }
    report.both("module_bytes", module_bytes);
    report.line("The next build of this command has the page inside, for `host` and `view`.");
    Ok(report)
}

fn build(args: &PageArgs) -> Result<(PathBuf, PathBuf, u64), String> {
    scripts::check_node()?;
    let project = Project::find()?;
    let name =
        AnyGame::constants().id.replace(|c: char| !c.is_ascii_alphanumeric(), "-").to_lowercase();
    let [page, package] = ["pages", "packages"].map(|kind| project.out.join(kind).join(&name));
    let sources = scripts::prepare(&project)?;
    let module_bytes = module::build(&project, args, &sources)?;
    scripts::build_package(&sources, &name, &package)?;
    scripts::build_page(&sources, &page)?;
    // It is written last, so `build.rs` takes no page that is half made.
    let (note, made_for) = (
        page.join("made-for.txt"),
        format!("{}\n{}\n", AnyGame::constants().id, AnyMatch::identity()),
    );
    fs::write(&note, made_for).map_err(cannot_write(&note))?;
    Ok((page, package, module_bytes))
}

fn cannot_write(path: &Path) -> impl Fn(std::io::Error) -> String {
    move |error| format!("cannot write {}: {error}", shown(path))
}
