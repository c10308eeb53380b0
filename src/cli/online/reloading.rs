//! Loading a world again whenever its file, or one that it names, is saved.
//!
//! The files' times and sizes are looked at ten times a second. That sees a file which an editor replaces by renaming, and one on a
//! shared folder, where notices of changes are lost.

use crate::cli::args::Global;
use crate::cli::report::note;
use crate::cli::{Failure, files};
use crate::net::Site;
use crate::{AnyGame, import};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// When a file was written, and its length. `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp_of(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|found| Some((found.modified().ok()?, found.len())))
}

pub(super) struct Reloader<'a> {
    world: &'a Path,
    global: &'a Global,
    /// Each as it was just before the last load read it.
    files: Vec<(PathBuf, Stamp)>,
    /// The same at the last look.
    seen: Vec<Stamp>,
    /// How many times the world has loaded since the first.
    version: u64,
}

impl<'a> Reloader<'a> {
    /// With the world's setup as it is now.
    pub fn new(world: &'a Path, global: &'a Global) -> Result<(Reloader<'a>, Vec<u8>), Failure> {
        let mut reloader =
            Reloader { world, global, files: Vec::new(), seen: Vec::new(), version: 0 };
        reloader.load().map(|setup| (reloader, setup))
    }

    /// If the files have changed, and have been left alone since the last look, serves the new world at `path` or tells of its mistake.
    pub fn look(&mut self, site: &Site, path: &str) {
        let now = Vec::from_iter(self.files.iter().map(|(file, _)| stamp_of(file)));
        let has_changed = !now.iter().eq(self.files.iter().map(|it| &it.1));
        let is_settled = std::mem::replace(&mut self.seen, now) == self.seen;
        if !has_changed || !is_settled {
            return;
        }
        let mistake = match self.load() {
            Ok(setup) => {
                site.put(path, setup);
                self.version += 1;
                note("reloaded");
                None
            }
            Err(failure) => {
                note(&failure);
                Some(failure.to_string())
            }
        };
        self.tell(site, path, mistake);
    }

    /// Serves what the page asks for to learn of changes.
    pub fn tell(&self, site: &Site, path: &str, mistake: Option<String>) {
        let news = serde_json::json!({ "version": self.version, "mistake": mistake });
        site.put(&format!("{path}-news"), news.to_string().into());
    }

    fn load(&mut self) -> Result<Vec<u8>, Failure> {
        let read = RefCell::new(Vec::new());
        let watch = |path: &Path| read.borrow_mut().push((path.to_owned(), stamp_of(path)));
        watch(self.world);
        let (folder, assets) = (self.world.parent().unwrap_or(self.world), &self.global.assets);
        let loaded = files::text(self.world).and_then(|text| {
            let loaded = import::load_world_noting_files::<AnyGame>(&text, folder, assets, &watch);
            loaded.map_err(|error| Failure::in_text(self.world, error))
        });
        self.files = read.into_inner();
        loaded.map(|(_, setup)| setup)
    }
}
