//! `host`

use super::hands::Hands;
use super::playing::Playing;
use super::serving::{Bundles, Serving, Upcoming, verify_own};
use super::{address, catch_signals, length_in_seconds, number_up_to, rates, site};
use crate::cli::args::Global;
use crate::cli::failure::shown;
use crate::cli::recording::{Recorded, Recording};
use crate::cli::report::{note, print_line};
use crate::cli::{Failure, Output, Report, files};
use crate::net::{ClientOptions, Host, HostOptions, Invite, Listen, Site, Token};
use crate::{AnyMatch, MAX_PLAYERS, Simulation, TickInputs, fx};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub(in crate::cli) struct HostArgs {
    /// A world file, or the name of a shipped world
    world: PathBuf,
    /// A world to play next, with the same players. It may be given many times
    #[arg(long, value_name = "WORLD", requires = "seconds")]
    then: Vec<PathBuf>,
    /// The UDP address to listen on. Port 0 is any free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address)]
    listen: SocketAddr,
    /// The address to put in the invite, if players reach this host by another
    #[arg(long, value_name = "HOST:PORT")]
    advertise: Option<String>,
    /// A PEM file with the host's own certificate chain. Otherwise it makes a new certificate
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// A PEM file with that certificate's private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// The TCP address at which to serve the page, or off [default: the same as --listen]
    #[arg(long, value_name = "ADDR", value_parser = page)]
    page: Option<PageAt>,
    /// A TCP address at which to serve /health and /metrics
    #[arg(long, value_name = "ADDR", value_parser = address)]
    metrics: Option<SocketAddr>,
    /// Take a seat too, with a bot to play it
    #[arg(long)]
    bot: bool,
    /// Hold the first tick until this many players have come
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u8).range(..=MAX_PLAYERS as i64))]
    wait_for: u8,
    /// The match's seed. The default is a new one
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Send spectators the match this late
    #[arg(long, value_name = "S", default_value = "0", value_parser = seconds)]
    spectator_delay: Duration,
    /// Keep a dropped player's seat this long
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
    hold_seat: Duration,
    /// End each world after this long. Otherwise Ctrl-C ends the match
    #[arg(long, value_name = "S", value_parser = length_in_seconds)]
    seconds: Option<Duration>,
    /// Write a replay, and verify it when the match ends. Later worlds go in FILE.2 and so on. An earlier replay is moved aside
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    bundles: Bundles,
}

/// The page is served for as long as this lives.
struct Page {
    _site: Site,
    link: String,
}

#[derive(Clone, Copy)]
enum PageAt {
    Off,
    Address(SocketAddr),
}

fn page(text: &str) -> Result<PageAt, String> {
    if text == "off" { Ok(PageAt::Off) } else { address(text).map(PageAt::Address) }
}

fn seconds(text: &str) -> Result<Duration, String> {
    Ok(Duration::from_millis((number_up_to(text, fx!(600))? * 1_000 + fx!(0.5)).floor() as u64))
}

pub(in crate::cli) fn host(args: &HostArgs, global: &Global) -> Result<Report, Failure> {
    let load = |path: &PathBuf| {
        let (mut game, setup) = files::world(path, global)?;
        global.apply(&mut game).map(|()| (game, setup))
    };
    let replays = args.replay_paths()?;
    let (first, later) =
        (load(&args.world)?, args.then.iter().map(load).collect::<Result<Vec<_>, _>>()?);
    let options = args.options()?;
    let (seed, mut host) =
        (options.seed, Host::listen(args.place(), first.0.clone(), &first.1, options)?);
    let invite = args.invite(&host)?;
    let (page, about_page) = args.serve_page(&host, &invite, global)?;
    let begin = |path: &PathBuf| {
        Recording::begin(path, &args.world, &first.1, &first.0, &TickInputs::default())
    };
    let recording = replays.first().map(begin).transpose()?;
    let upcoming = replays.into_iter().skip(1).zip(args.then.clone()).zip(later.iter().cloned());
    let upcoming = Vec::from_iter(upcoming.map(|((path, world), (game, setup))| Upcoming {
        path,
        world,
        game,
        setup,
    }));
    drop(first);
    later.into_iter().for_each(|(game, setup)| host.queue_world(game, &setup));
    let settings = global.without_drill();
    let own = args.bot.then(|| host.join(ClientOptions::default())).transpose()?;
    let mut own = own.map(|client| Playing::new(client, Hands::bot(), move |_| settings.clone()));

    catch_signals();
    // Both hold the secret, so neither goes to standard error, which a service keeps as its log.
    print_line(invite)?;
    page.iter().try_for_each(|page| print_line(&page.link))?;
    about_page.iter().for_each(note);
    if args.listen.ip().is_unspecified() && args.advertise.is_none() {
        note("the invite names loopback; for other machines, give --advertise HOST:PORT");
    }
    host.metrics_address()
        .into_iter()
        .for_each(|at| note(format_args!("metrics at http://{at}/metrics")));
    let last_tick = args.options()?.end_at(host.simulation().tick_rate());
    let (began, serving) =
        (Instant::now(), Serving::new(recording, upcoming, &args.bundles, last_tick));
    let (mut report, replays) =
        serving.serve(&mut host, global, || own.iter_mut().all(|own| own.update().is_ok()))?;
    seed.into_iter().for_each(|seed| report.both("seed", seed));
    let [sent, received] = rates(host.traffic(), began.elapsed());
    report.row("bytes a second", format_args!("{sent} sent, {received} received"));
    report.field("bytes_up_per_second", sent);
    report.field("bytes_down_per_second", received);
    drop(host);
    report_replays(replays, global, &mut report)?;
    Ok(report)
}

fn report_replays(
    replays: Vec<Recorded>,
    global: &Global,
    report: &mut Report,
) -> Result<(), Failure> {
    let paths = Vec::from_iter(replays.iter().map(|replay| replay.path.clone()));
    let verdicts = replays
        .into_iter()
        .zip(&paths)
        .map(|(it, path)| verify_own(it, &shown(path), global, report));
    if let Some(all) =
        verdicts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().reduce(|a, b| a && b)
    {
        report.field("replay_verified", all);
    }
    if let Some(first) = paths.first() {
        report.field("replay", first.to_string_lossy());
        report.field("replays", Vec::from_iter(paths.iter().map(|path| path.to_string_lossy())));
    }
    Ok(())
}

impl HostArgs {
    fn options(&self) -> Result<HostOptions, Failure> {
        let mut options = HostOptions::default();
        (options.wait_for_players, options.last_time) = (self.wait_for.into(), self.seconds);
        (options.spectator_delay, options.hold_seat) = (self.spectator_delay, self.hold_seat);
        // It is kept small enough for JSON and for an inputs file.
        let [a, b, c, d, ..] = Token::random()?.0;
        options.seed = self.seed.or(Some((u32::from_le_bytes([a, b, c, d]) >> 2).into()));
        Ok(options)
    }

    fn worlds(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.world].into_iter().chain(&self.then)
    }

    fn place(&self) -> Listen {
        let mut listen = Listen::from(self.listen);
        (listen.certificate, listen.metrics) =
            (self.cert.clone().zip(self.key.clone()), self.metrics);
        listen
    }

    fn invite(&self, host: &Host<AnyMatch>) -> Result<Invite, Failure> {
        let address = self.advertise.as_deref().unwrap_or(host.invite().address());
        let refused =
            |_| Failure::bad_input("--advertise must be HOST:PORT, as in example.com:4433");
        host.invite().through(address).map_err(refused)
    }

    /// Gives what to say of it too. Unless an address was asked for, a match goes on without its page.
    fn serve_page(
        &self,
        host: &Host<AnyMatch>,
        invite: &Invite,
        global: &Global,
    ) -> Result<(Option<Page>, Vec<String>), Failure> {
        let (own_port, (name, public_port)) =
            (site::split(host.invite().address()).1, site::split(invite.address()));
        let serve = |address| site::serve(global.page, address, self.place().certificate, None);
        let at_port = |port| serve(SocketAddr::new(self.listen.ip(), port));
        let site = match self.page {
            Some(PageAt::Off) => return Ok((None, Vec::new())),
            Some(PageAt::Address(address)) => serve(address)?,
            None => match at_port(own_port).or_else(|_| at_port(0)) {
                Ok(site) => site,
                Err(why) => return Ok((None, vec![why.to_string()])),
            },
        };
        let (at, is_secure) = (site.address(), self.cert.is_some());
        let address = match at.port() {
            _ if !at.ip().is_unspecified()
                && (self.advertise.is_none() || at.ip() != self.listen.ip()) =>
            {
                at.to_string()
            }
            port if port == own_port => format!("{name}:{public_port}"),
            port => format!("{name}:{port}"),
        };
        let scheme = if is_secure { "https" } else { "http" };
        let link =
            format!("{scheme}://{address}/#invite={}", invite.to_string().replace('%', "%25"));
        let mut lines = vec!["to play in a browser, open the link that follows the invite".into()];
        if !is_secure && !at.ip().is_loopback() {
            lines.push("a browser on another machine needs HTTPS: give --cert and --key, or put the page's files on any HTTPS server".into());
        }
        Ok((Some(Page { _site: site, link }), lines))
    }

    /// One for each world, or none.
    fn replay_paths(&self) -> Result<Vec<PathBuf>, Failure> {
        let Some(first) = &self.record else { return Ok(Vec::new()) };
        let later = (0..self.then.len()).map(|k| first.with_added_extension((k + 2).to_string()));
        let paths = Vec::from_iter([first.clone()].into_iter().chain(later));
        let worlds = self.worlds().map(|world| files::on_disk(world));
        let read: Vec<Option<&Path>> =
            worlds.chain([self.cert.as_deref(), self.key.as_deref()]).collect();
        paths.iter().try_for_each(|path| Output::Replay.check(Some(path), &read))?;
        Ok(paths)
    }
}
