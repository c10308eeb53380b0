//! What Cargo knows of the workspace that the command is run in.

use crate::cli::tools::{cargo, output_of};
use serde_json::Value;
use std::path::PathBuf;

pub(super) const TARGET: &str = "wasm32-unknown-unknown";

pub(super) struct Project {
    /// Where all that is built goes.
    pub out: PathBuf,
    /// Ninepin's own `web` folder.
    pub web: PathBuf,
    /// Whether that is among Cargo's downloads, which nothing may write in.
    pub is_download: bool,
    /// The version of the wasm-bindgen crate, which what makes the bindings must have too.
    pub bindgen: String,
    /// The member that has a program by this one's name.
    pub own_package: Option<String>,
}

impl Project {
    pub fn find() -> Result<Project, String> {
        let mut command = cargo();
        command.args(["metadata", "--format-version=1", "--filter-platform", TARGET]);
        let text = output_of(&mut command, "finding the game's source in this folder")?;
        let all: Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        let packages = || all["packages"].as_array().into_iter().flatten();
        let named = |name: &str| {
            packages()
                .find(|it| it["name"] == name)
                .ok_or("the package in this folder does not depend on Ninepin")
        };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();

        let program =
            std::env::current_exe().ok().and_then(|it| Some(it.file_stem()?.to_str()?.to_owned()));
        let is_this = |target: &Value| {
            target["kind"][0] == "bin" && target["name"].as_str() == program.as_deref()
        };
        let own = packages().find(|it| {
            it["source"].is_null()
                && it["targets"].as_array().is_some_and(|all| all.iter().any(is_this))
        });
        let ninepin = named("ninepin")?;
        Ok(Project {
            out: PathBuf::from(text(
                all.get("build_directory").unwrap_or(&all["target_directory"]),
            ))
            .join("web"),
            web: PathBuf::from(text(&ninepin["manifest_path"])).with_file_name("web"),
            is_download: !ninepin["source"].is_null(),
            bindgen: text(&named("wasm-bindgen")?["version"]),
            own_package: own.map(|it| text(&it["name"])),
        })
    }
}
