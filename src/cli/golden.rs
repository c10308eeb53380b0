//! `golden`

use super::args::{Global, tick};
use super::check::Against;
use super::failure::shown;
use super::progress::Progress;
use super::replay::keep_bad_tick;
use super::reports::Reports;
use super::{Failure, Report, files, outputs};
use crate::check::{self, Golden, Trial};
use crate::replay::SavedMatch;
use crate::state::{Digest, TickHash};
use crate::{AnyGame, AnyInput, AnyMatch, Game, Script, Simulation, TickInputs};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) const DEFAULT_FOLDER: &str = "tests/determinism";
const DEFAULT_TICKS: u64 = 600;
/// All of a match's hashes are held in memory, and kept in one file.
const MAX_TICKS: u64 = 1_000_000;

#[derive(clap::Args)]
pub(super) struct GoldenArgs {
    /// The corpus: golden.txt, each NAME.inputs.toml, and any NAME.toml beside the shipped worlds
    #[arg(default_value = DEFAULT_FOLDER)]
    folder: PathBuf,
    /// Write golden.txt. It will not change a hash unless a revision has been raised
    #[arg(long, conflicts_with = "against")]
    update: bool,
    /// How many steps of each match to write [default: as many as it has, or 600]
    #[arg(long, value_name = "N", requires = "update", value_parser = length)]
    ticks: Option<u64>,
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    reports: Reports,
}

fn length(text: &str) -> Result<u64, String> {
    let ticks = tick(text).ok().filter(|&ticks| ticks <= MAX_TICKS);
    ticks.ok_or_else(|| format!("it must be a whole number from 0 to {MAX_TICKS}"))
}

/// One match of the corpus.
struct Case {
    name: String,
    game: AnyMatch,
    setup: Vec<u8>,
    script: Script<AnyInput>,
}

pub(super) fn golden(args: &GoldenArgs, global: &Global) -> Result<Report, Failure> {
    let file = args.folder.join("golden.txt");
    args.reports.check_outputs(&[Some(&file)])?;
    let (cases, identity) = (read_corpus(&args.folder, global)?, AnyMatch::identity());
    let refused = |error| Failure::in_check(&[&file], error);
    let old = match args.update && !file.exists() {
        true => Golden::new(identity.clone()),
        false => {
            let bytes = files::text(&file)?;
            let text =
                crate::file::decode(&bytes).map_err(|error| Failure::in_text(&file, error))?;
            text.parse().map_err(refused)?
        }
    };
    if !args.update {
        if *old.identity() != identity {
            return Err(refused(check::Error::OtherRevision(old.identity().clone(), identity)));
        }
        check_names(&old, &cases).map_err(|why| {
            Failure::in_file(
                &file,
                format!("{why}\n  help: `golden --update` writes the file anew"),
            )
        })?;
    }

    let (mut new, mut trials, mut snapshots) = (Golden::new(identity), Vec::new(), Vec::new());
    let mut ticks_run = 0;
    for Case { name, mut game, setup, script } in cases {
        let had = old.get(&name).map(|hashes| hashes.len().saturating_sub(1) as u64);
        let ticks = args.ticks.or(had).unwrap_or(DEFAULT_TICKS);
        if args.against.is_given() {
            let found = args.against.check(global, Some(ticks)).run(setup, script.ticks(ticks));
            let found = found.map_err(|error| Failure::in_check(&[], error))?;
            ticks_run += found.ticks;
            new.insert(&name, vec![found.hash]);
            for mut trial in found.trials {
                trial.about = format!("{name}: {}", trial.about);
                trial.name.clone_from(&name);
                trials.push(trial);
            }
            continue;
        }
        let (origin, mut progress) = (game.hash(), Progress::new("playing", Some(ticks)));
        global.apply(&mut game)?;
        let (mut hashes, mut inputs) = (Vec::new(), TickInputs::default());
        let desync = loop {
            hashes.push(game.hash());
            let desync = old.compare(&name, game.tick(), game.hash()).filter(|_| !args.update);
            if desync.is_some() || game.tick() == ticks {
                break desync;
            }
            inputs = script.inputs(game.tick(), &inputs);
            game.step(&inputs);
            progress.at(game.tick(), || format!(", {}", check::printable(&name)));
        };
        if desync.is_some() {
            let saved = SavedMatch::new(origin, &game, &inputs);
            snapshots.extend(keep_bad_tick(&saved, &game, &args.folder.join(&name), None));
        }
        ticks_run += game.tick();
        new.insert(&name, hashes);
        trials.push(Trial::new(&name, format!("{name}: golden.txt against this build"), desync));
    }
    if args.update {
        old.may_become(&new).map_err(refused)?;
        outputs::write_text(&file, &new.to_string())?;
    }

    let all = Vec::<&[TickHash]>::from_iter(new.matches().map(|(_, hashes)| hashes));
    let found = check::Report::new(ticks_run, Digest::of(&all).short(), trials);
    let mut report = args.reports.write(format!("golden {}", args.folder.display()), found)?;
    report.field("simd", global.options().simd.name());
    report.field("snapshots", Vec::from_iter(snapshots.iter().map(|path| path.to_string_lossy())));
    snapshots.iter().for_each(|path| report.row("snapshot", shown(path)));
    if args.update {
        report.row("written", shown(&file));
    }
    Ok(report)
}

fn check_names(golden: &Golden, cases: &[Case]) -> Result<(), String> {
    if let Some(case) = cases.iter().find(|case| golden.get(&case.name).is_none_or(<[_]>::is_empty))
    {
        return Err(format!("it has no hashes for {:?}", case.name));
    }
    match golden.matches().find(|(name, _)| cases.iter().all(|case| case.name != *name)) {
        Some((name, _)) => {
            Err(format!("it has hashes for {name:?}, and the corpus has no such world"))
        }
        None => Ok(()),
    }
}

/// The shipped worlds and the folder's own, in name order.
fn read_corpus(folder: &Path, global: &Global) -> Result<Vec<Case>, Failure> {
    let mut worlds = BTreeMap::from_iter(
        AnyGame::constants().worlds.iter().map(|it| (it.name.to_owned(), Ok(it.text))),
    );
    let mut scripts = BTreeMap::new();
    for entry in std::fs::read_dir(folder).map_err(|error| Failure::in_file(folder, error))? {
        let path = entry.map_err(|error| Failure::in_file(folder, error))?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if let Some(name) = file.strip_suffix(".inputs.toml") {
            scripts.insert(name.to_owned(), path);
        } else if let Some(name) = file.strip_suffix(".toml")
            && worlds.insert(name.to_owned(), Err(path.clone())).is_some()
        {
            return Err(Failure::in_file(&path, "a shipped world has that name"));
        }
    }
    if let Some((_, path)) = scripts.iter().find(|(name, _)| !worlds.contains_key(*name)) {
        return Err(Failure::in_file(path, "no world in the corpus has that name"));
    }
    if worlds.is_empty() {
        return Err(Failure::in_file(folder, "it has no world, and the game ships none"));
    }
    let read = |(name, source): (String, Result<&str, PathBuf>)| {
        let (game, setup) = match source {
            Ok(text) => files::world_from(text.as_bytes(), name.as_ref(), global)?,
            Err(path) => files::world(&path, global)?,
        };
        let script = scripts.get(&name).map(|path| files::script(path, &files::text(path)?, &game));
        Ok(Case { script: script.transpose()?.unwrap_or_default(), name, game, setup })
    };
    worlds.into_iter().map(read).collect()
}
