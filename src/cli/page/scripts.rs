//! The TypeScript: the npm package around the bindings, and the page around that.

use super::cannot_write;
use super::project::Project;
use crate::cli::report::note;
use crate::cli::tools::output_of;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

const LEAST_NODE: (u32, u32) = (20, 19);

pub(super) fn check_node() -> Result<(), String> {
    let said =
        Command::new("node").arg("--version").output().map(|it| it.stdout).unwrap_or_default();
    let said = String::from_utf8_lossy(&said);
    let mut numbers = said.trim_start_matches('v').split('.').map(|it| it.parse().unwrap_or(0));
    match numbers.next().zip(numbers.next()) {
        Some(version) if version >= LEAST_NODE => Ok(()),
        _ => Err("the page needs Node 20.19 or later, with npm; all else works without it".into()),
    }
}

/// Gives the folder to build in, with its packages installed.
pub(super) fn prepare(project: &Project) -> Result<PathBuf, String> {
    let folder =
        if project.is_download { project.out.join("sources") } else { project.web.clone() };
    if project.is_download {
        copy(&project.web, &folder).map_err(cannot_write(&folder))?;
    }
    let (lock, installed) =
        (folder.join("package-lock.json"), folder.join("node_modules/.installed"));
    if fs::read(&installed).is_err() || fs::read(&lock).ok() != fs::read(&installed).ok() {
        note("installing the page's npm packages");
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        output_of(
            npm.args(["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])
                .current_dir(&folder),
            "installing",
        )?;
        fs::copy(lock, &installed).map_err(cannot_write(&installed))?;
    }
    Ok(folder)
}

pub(super) fn build_package(sources: &Path, name: &str, out: &Path) -> Result<(), String> {
    fs::remove_dir_all(out).ok();
    run(sources, "typescript/bin/tsc", &["--project", "package", "--outDir"], &out.join("dist"))?;
    let write = || {
        copy(&sources.join("package/bindings"), &out.join("bindings"))?;
        let mut manifest: Value =
            serde_json::from_slice(&fs::read(sources.join("package/package.json"))?)?;
        manifest["name"] = name.into();
        fs::write(out.join("package.json"), format!("{manifest:#}\n"))
    };
    write().map_err(cannot_write(out))
}

pub(super) fn build_page(sources: &Path, out: &Path) -> Result<(), String> {
    run(sources, "vite/bin/vite.js", &["build", "--logLevel=warn", "--outDir"], out)
}

/// Takes out the functions' names, which are a quarter of a module, and tidies the code with passes that take only seconds.
/// Sorting by name first puts the copies of each generic function side by side, where they compress well.
pub(super) fn strip_module(sources: &Path, module: &Path) -> Result<(), String> {
    let arguments = [
        &*module.to_string_lossy(),
        "--reorder-functions-by-name",
        "--strip-debug",
        "--optimize-level=3",
        "--remove-unused-module-elements",
        "--code-folding",
        "--remove-unused-brs",
        "--merge-blocks",
        "--coalesce-locals",
        "--reorder-locals",
        "--vacuum",
        "--rse",
        "--vacuum",
        "--remove-unused-brs",
        "--merge-blocks",
        "--remove-unused-names",
        "--duplicate-function-elimination",
        "--output",
    ];
    run(sources, "binaryen/bin/wasm-opt", &arguments, module)
}

/// These tell of their faults on standard output, which here is for results.
fn run(sources: &Path, script: &str, arguments: &[&str], out: &Path) -> Result<(), String> {
    let mut node = Command::new("node");
    node.arg(Path::new("node_modules").join(script)).args(arguments).arg(out).current_dir(sources);
    output_of(node.stdout(io::stderr()), script).map(drop)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_type()?.is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name()))?,
            false => fs::write(to.join(entry.file_name()), fs::read(entry.path())?)?,
        }
    }
    Ok(())
}
