//! Lists the pages that the `page` command has left in the target folder, for the program to hold. With none it builds all the same.

use std::path::{Path, PathBuf};
use std::{env, fmt::Write, fs, time::SystemTime};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let (out, mut list) =
        (PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()), String::new());
    if let Some(pages) = pages_folder(&out).filter(|_| env::var_os("CARGO_FEATURE_NET").is_some()) {
        // Cargo builds again on every run if a watched folder is missing, and once more if it is new.
        if !pages.exists() && fs::create_dir_all(&pages).is_ok() {
            fs::File::open(&pages).and_then(|it| it.set_modified(SystemTime::UNIX_EPOCH)).ok();
        }
        println!("cargo::rerun-if-changed={}", pages.display());
        for page in entries(&pages) {
            let made_for = fs::read_to_string(page.join("made-for.txt")).unwrap_or_default();
            if let Some((game, identity)) = made_for.trim_end().split_once('\n') {
                write!(
                    list,
                    "Page {{ game: {game:?}, identity: {identity:?}, files: &[{}] }},",
                    files_in(&page, "")
                )
                .ok();
            }
        }
    }
    fs::write(out.join("pages.rs"), format!("&[{list}]"))
}

/// A script's output is under `TARGET_FOLDER/PROFILE/build`, with the platform before the profile if one was named.
fn pages_folder(out: &Path) -> Option<PathBuf> {
    let folder = out.ancestors().find(|it| it.ends_with("build"))?.parent()?.parent()?;
    let folder = if folder.ends_with(env::var_os("TARGET")?) { folder.parent()? } else { folder };
    Some(folder.join("web/pages"))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut all =
        Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()));
    all.sort();
    all
}

fn files_in(folder: &Path, prefix: &str) -> String {
    let listed = entries(folder).into_iter().map(|path| {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        match path.is_dir() {
            true => files_in(&path, &format!("{name}/")),
            false => format!("({name:?}, include_bytes!({path:?})),"),
        }
    });
    listed.collect()
}
