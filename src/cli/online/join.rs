//! `join`

use super::hands::Hands;
use super::playing::{Playing, report_costs};
use super::{catch_signals, is_asked_to_stop, length_in_seconds};
use crate::cli::args::Global;
use crate::cli::progress::Progress;
use crate::cli::{Failure, Report};
use crate::net::{Client, ClientOptions, Invite, Token};
use crate::{AnyMatch, Profile};
use clap::value_parser;
use std::io::{self, Read, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub(in crate::cli) struct JoinArgs {
    /// The first line that the host printed
    invite: String,
    /// Let a bot play
    #[arg(long, conflicts_with_all = ["inputs", "spectate"])]
    bot: bool,
    /// Play an inputs file, with its ticks counted from joining
    #[arg(long, value_name = "FILE", conflicts_with = "spectate")]
    inputs: Option<PathBuf>,
    /// Watch, and take no seat
    #[arg(long, conflicts_with_all = ["name", "team"])]
    spectate: bool,
    /// The player's name. Give it again for each further player on this connection, up to 8
    #[arg(long)]
    name: Vec<String>,
    /// Their team
    #[arg(long, value_name = "N", default_value = "0")]
    team: u8,
    /// Keep the key to the seats in this file, so that running the command again comes back to them
    #[arg(long, value_name = "FILE")]
    seat: Option<PathBuf>,
    /// The most ticks to predict, counted at 60 Hz. With 0 it is plain lockstep [default: 45]
    #[arg(long, value_name = "TICKS", value_parser = value_parser!(u32).range(..=240))]
    window: Option<u32>,
    /// Ticks of 60 Hz from an input to its step: a number, or the least and the most [default: 0..3]
    #[arg(long, value_name = "TICKS", value_parser = range)]
    input_delay: Option<RangeInclusive<u32>>,
    /// Leave after this long. Otherwise stay until the match ends, or until Ctrl-C
    #[arg(long, value_name = "S", value_parser = length_in_seconds)]
    seconds: Option<Duration>,
}

fn range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let ends = least.trim().parse().ok().zip(most.trim().parse().ok());
    ends.map(|(least, most)| least..=most).ok_or("it must be a number of ticks, or two as in 0..3")
}

pub(in crate::cli) fn join(args: &JoinArgs, global: &Global) -> Result<Report, Failure> {
    let invite: Invite = args.invite.parse()?;
    let hands = match &args.inputs {
        Some(path) => Hands::file(path.clone())?,
        None if args.bot => Hands::bot(),
        None => Hands::Off,
    };
    let (client, settings) =
        (Client::<AnyMatch>::connect(&invite, args.options()?)?, global.clone());
    catch_signals();
    let mut playing = Playing::new(client, hands, move |_| settings.clone());
    playing.progress = Some(Progress::new("playing", None));
    let played = playing.play(|it| {
        is_asked_to_stop()
            || args.seconds.is_some_and(|last| it.time_played >= last.max(Duration::from_nanos(1)))
    })?;

    let mut report = Report::ending_at(played.tick, played.hash);
    report.both("joined_as", played.peer.to_string());
    playing.client.simulation().into_iter().for_each(|game| report.scores(game));
    report.both("simd", global.options().simd.name());
    report.both("desyncs", played.stats.desyncs);
    played.desync.clone().into_iter().for_each(|desync| report.desync(desync));
    report_costs(&mut report, &[played]);
    Ok(report)
}

impl JoinArgs {
    fn options(&self) -> Result<ClientOptions, Failure> {
        let mut options = ClientOptions::default();
        let names = self
            .name
            .iter()
            .map(String::as_str)
            .chain((self.name.is_empty() && !self.spectate).then_some(""));
        let players = names.map(|name| Profile::new(name, self.team)).collect::<Result<_, _>>();
        options.players =
            players.map_err(|error| Failure::bad_input(format!("--name: {error}")))?;
        options.prediction_window = self.window.unwrap_or(options.prediction_window);
        options.input_delay = self.input_delay.clone().unwrap_or(options.input_delay);
        if let Some(path) = &self.seat {
            options.token = Some(
                kept_token(path, Token::random()?)
                    .map_err(|error| Failure::in_file(path, error))?,
            );
        }
        Ok(options)
    }
}

/// The token in a file. If there is no file, it is made with `new`, for its owner's eyes alone.
fn kept_token(path: &Path, new: Token) -> io::Result<Token> {
    const MAGIC: &[u8] = b"9PINSEAT";
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Ok(mut file) => file.write_all(&[MAGIC, &new.0].concat()).map(|()| new),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(100).read_to_end(&mut bytes)?;
            let token = bytes.strip_prefix(MAGIC).and_then(|token| token.try_into().ok());
            token.map(Token).ok_or_else(|| io::Error::other("it is not a file that --seat wrote"))
        }
        Err(error) => Err(error),
    }
}
