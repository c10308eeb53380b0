//! The game's program as a WebAssembly module, with its bindings.

use super::project::{Project, TARGET};
use super::{PageArgs, cannot_write, scripts};
use crate::cli::tools::{self, output_of};
use serde_json::Value;
use std::{fs, path::Path, process::Command};

/// A profile of its own, so that the game's stay as they are. It has no link-time optimisation, which makes the module
/// no smaller, so an edit to a game compiles that game alone.
const PROFILE: [&str; 4] =
    ["inherits='release'", "opt-level='z'", "codegen-units=1", "panic='abort'"];
/// A step spends its time in these, so they are optimised for speed, at level 2, since 3 is larger and no faster. The rest is optimised for size.
const HOT: [&str; 4] = ["blake3", "ninepin-fixed", "ninepin-collide", "ninepin-dynamics"];

/// Builds the engine's module and the importer's in the sources' package, and gives the size of the first in bytes.
pub(super) fn build(project: &Project, args: &PageArgs, sources: &Path) -> Result<u64, String> {
    let (bindgen, bindings) = (bindgen(project)?, sources.join("package/bindings"));
    let bind = |name: &str, cargo: &mut Command| {
        let (module, mut command) = (tools::program_of(cargo)?.0, Command::new(&bindgen));
        output_of(command.args([&module, name]).arg(&bindings), "making the bindings")?;
        let module = bindings.join(format!("{name}_bg.wasm"));
        scripts::strip_module(sources, &module)?;
        module.metadata().map(|found| found.len()).map_err(|error| error.to_string())
    };
    bind(
        "importer",
        configured("rustc")?.args(["--package=ninepin-web-importer", "--crate-type=cdylib"]),
    )?;
    let package =
        args.package.as_ref().or(project.own_package.as_ref()).map(|it| format!("--package={it}"));
    bind(
        "engine",
        configured("build")?.arg("--no-default-features").args(package).args(&args.cargo),
    )
}

fn configured(verb: &str) -> Result<Command, String> {
    let mut cargo = cargo_for_target(verb)?;
    let hot = HOT.map(|name| format!("package.{name}.opt-level=2"));
    for setting in PROFILE.map(str::to_owned).into_iter().chain(hot) {
        cargo.arg("--config").arg(format!("profile.page.{setting}"));
    }
    // A panic's message has a path, and the module is for others to download.
    let home = std::env::home_dir().map(|home| format!("--remap-path-prefix={}=~", home.display()));
    let flags = Value::from_iter(["-Ctarget-feature=+simd128".to_owned()].into_iter().chain(home));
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

/// All of wasm-bindgen's program that is needed here. It builds in a fraction of the time, in whichever version the game has.
/// It also puts each function's size before the hash in its name. So when the functions are sorted by name, each copy of a generic one lies
/// beside those that are most like it, and the module compresses better.
const BINDGEN: &str = r#"fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, name, out] = &Vec::from_iter(std::env::args())[..] else { panic!("give MODULE NAME FOLDER") };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true).omit_default_module_path(true);
    let mut output = bindgen.generate_output()?;
    let functions = &mut output.wasm_mut().funcs;
    for (id, size) in Vec::from_iter(functions.iter_local().map(|(id, body)| (id, body.size()))) {
        if let Some(name) = &mut functions.get_mut(id).name {
            name.insert_str(name.rfind("::h").unwrap_or(name.len()), &format!("::{size:07}"));
        }
    }
    Ok(output.emit(out)?)
}
"#;

fn bindgen(Project { out, bindgen: version, .. }: &Project) -> Result<String, String> {
    let folder = out.join(format!("bindgen-{version}"));
    let manifest = format!(
        "package = {{ name = 'bindgen', edition = '2024' }}\nworkspace = {{}}\nprofile.dev.debug = false\n\
         bin = [{{ name = 'bindgen', path = 'main.rs' }}]\ndependencies.wasm-bindgen-cli-support = '={version}'\n"
    );
    fs::create_dir_all(&folder).map_err(cannot_write(&folder))?;
    for (name, text) in [("Cargo.toml", &*manifest), ("main.rs", BINDGEN)] {
        if fs::read_to_string(folder.join(name)).ok().as_deref() != Some(text) {
            fs::write(folder.join(name), text).map_err(cannot_write(&folder))?;
        }
    }
    let mut cargo = tools::cargo();
    cargo.args(["build", "--target-dir=target", "--message-format=json-render-diagnostics"]);
    tools::program_of(cargo.current_dir(folder)).map(|built| built.0)
}
