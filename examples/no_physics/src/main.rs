//! A game with no physics. Two bots play it over QUIC on loopback, and the replay is checked for desyncs:
//! `cargo run -p no-physics`.

mod trails;

use ninepin_checker::Check;
use ninepin_fixed::Simulation;
use ninepin_net::{Error, Session, SessionOptions};
use ninepin_replay::Playback;
use std::fs::File;
use trails::Trails;

const TICKS: u64 = 180;

/// Gives the grid as this machine has it at the end.
fn play(mut session: Session<Trails>) -> Result<String, Error> {
    while session.is_running() {
        session.update_with(Trails::free_way);
        while session.poll_event().is_some() {}
        session.wait();
    }
    session.finish()?;
    Ok(session.simulation().map(Trails::picture).unwrap_or_default())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let replay = tempfile::NamedTempFile::new()?;
    let options = SessionOptions::default().wait_for(2).ticks(TICKS).record(replay.path());
    let host = Session::<Trails>::host("16", options)?;
    let invite = host.invite().ok_or("a host has an invite")?.to_string();
    let guest =
        std::thread::spawn(move || play(Session::join(&invite, SessionOptions::default())?));
    let (hosts, guests) = (play(host)?, guest.join().map_err(|_| "the guest panicked")??);

    let mut playback = Playback::<Trails, _>::open(File::open(&replay)?)?;
    playback.seek(TICKS)?;
    assert!(hosts == guests && hosts == playback.simulation().picture());
    println!(
        "{hosts}The host, the guest and the replay agree at tick {}.",
        playback.simulation().tick()
    );

    let report = Check::<Trails>::new().run_replay(File::open(&replay)?, TICKS)?;
    println!("{report}");
    assert!(report.is_ok() && hosts.contains('a') && hosts.contains('b'));
    Ok(())
}

#[test]
fn it_is_played_recorded_and_checked() {
    main().unwrap();
}
