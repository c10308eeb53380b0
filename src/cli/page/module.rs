//! The game's program as a WebAssembly module, with its bindings.

use super::project::{Project, TARGET};
use super::{PageArgs, scripts};
use crate::cli::report::note;
use crate::cli::tools::{self, output_of};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A profile of its own, so that the game's stay as they are. It is for size, and least so in the physics.
const PROFILE: [&str; 6] = [
    "inherits='release'",
    "opt-level='z'",
    "lto=true",
    "codegen-units=1",
    "panic='abort'",
    "package.blake3.opt-level=3",
];
const PHYSICS: [&str; 3] = ["ninepin-fixed", "ninepin-collide", "ninepin-dynamics"];

/// Builds the engine's module and the importer's in the sources' package, and gives the size of the first in bytes.
pub(super) fn build(project: &Project, args: &PageArgs, sources: &Path) -> Result<u64, String> {
    let (bindgen, bindings) = (bindgen(&project.bindgen)?, sources.join("package/bindings"));
    let bind = |name: &str, cargo: &mut Command| {
        let (module, mut command) = (tools::program_of(cargo)?.0, Command::new(&bindgen));
        command.args(["--target=web", "--omit-default-module-path", "--out-name", name]);
        output_of(command.arg("--out-dir").arg(&bindings).arg(module), "making the bindings")?;
        let module = bindings.join(format!("{name}_bg.wasm"));
        scripts::tidy_module(sources, &module)?;
        module.metadata().map(|found| found.len()).map_err(|error| error.to_string())
    };
    bind(
        "importer",
        configured("rustc", args)?.args(["--package=ninepin-web-importer", "--crate-type=cdylib"]),
    )?;
    let package =
        args.package.as_ref().or(project.own_package.as_ref()).map(|it| format!("--package={it}"));
    bind(
        "engine",
        configured("build", args)?.arg("--no-default-features").args(package).args(&args.cargo),
    )
}

fn configured(verb: &str, args: &PageArgs) -> Result<Command, String> {
    let (mut cargo, level) = (cargo_for_target(verb)?, if args.fast { "3" } else { "'s'" });
    let physics = PHYSICS.map(|name| format!("package.{name}.opt-level={level}"));
    for setting in PROFILE.map(str::to_owned).into_iter().chain(physics) {
        cargo.arg("--config").arg(format!("profile.page.{setting}"));
    }
    // Less of the arithmetic is inlined, which saves a twentieth of the size at little cost in time.
    let inlining = (!args.fast).then(|| "-Cllvm-args=-inlinehint-threshold=90".into());
    // A panic's message has a path, and the module is for others to download.
    let home = std::env::home_dir().map(|home| format!("--remap-path-prefix={}=~", home.display()));
    let flags = Value::from_iter(
        ["-Ctarget-feature=+simd128".to_owned()].into_iter().chain(home).chain(inlining),
    );
    cargo.arg("--config").arg(format!("target.{TARGET}.rustflags={flags}")).arg("--profile=page");
    Ok(cargo)
}

/// Installs the target if it must. On Linux that can be done even where rustup cannot fetch it.
fn cargo_for_target(verb: &str) -> Result<Command, String> {
    let library = output_of(
        Command::new("rustc").args(["--print=target-libdir", "--target", TARGET]),
        "building",
    )?;
    if !Path::new(library.trim()).is_dir() {
        if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            return Ok(tools::set_up(verb, TARGET)?.0);
        }
        output_of(
            Command::new("rustup").args(["target", "add", TARGET]),
            "adding the WebAssembly target",
        )?;
    }
    Ok(tools::cargo_for(verb, TARGET))
}

/// The program on the path if it has this version, or else one in the user's cache.
fn bindgen(version: &str) -> Result<PathBuf, String> {
    let cache = std::env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let root = cache
        .ok_or("there is no home folder to keep wasm-bindgen in")?
        .join(format!("ninepin/wasm-bindgen-{version}"));
    let fits = |program: &PathBuf| {
        let said = Command::new(program).arg("--version").output();
        said.is_ok_and(|it| {
            String::from_utf8_lossy(&it.stdout).split_whitespace().nth(1) == Some(version)
        })
    };
    let own = root.join("bin/wasm-bindgen");
    if let Some(found) = ["wasm-bindgen".into(), own.clone()].into_iter().find(fits) {
        return Ok(found);
    }
    note(format_args!("installing wasm-bindgen {version}, which takes a few minutes, once"));
    let mut install = tools::cargo();
    install.args([
        "install",
        "--quiet",
        "--force",
        "--debug",
        "wasm-bindgen-cli",
        "--bin=wasm-bindgen",
    ]);
    install
        .arg(format!("--version=={version}"))
        .arg("--root")
        .arg(root)
        .env("CARGO_PROFILE_DEV_DEBUG", "false");
    output_of(install.env_remove("CARGO_TARGET_DIR"), "installing wasm-bindgen").map(|_| own)
}
