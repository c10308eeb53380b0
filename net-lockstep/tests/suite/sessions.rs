//! Sessions, and a match on one machine.

use crate::common::*;
use ninepin_fixed::Simulation;
use ninepin_net::protocol::Solo;
use ninepin_net::{ClientOptions, Error, Session, SessionOptions};
use ninepin_replay::Log;

#[test]
fn alone_it_takes_sixty_steps_a_second_at_any_frame_rate_and_does_not_chase_a_long_stall() {
    for frame in [1, 7, 50] {
        let mut solo =
            Solo::new(<Hop>::start(b"hop").unwrap(), ClientOptions::default(), 1).unwrap();
        let mut update = |now| {
            while solo.step_if_due(ms(now), |_, _| Pad::default()).is_some() {}
            (solo.simulation().tick(), solo.frame(ms(now)).share().to_f64())
        };
        (500..10_500).step_by(frame).for_each(|now| _ = update(now));
        let (tick, share) = update(10_510);
        assert!(tick == 601 && (share - 0.6).abs() < 0.001, "{tick} {share}");
        assert!(update(99_000).0 - tick <= 16);
    }
}

#[test]
fn each_one_shot_that_is_given_acts_once_however_frames_and_ticks_fall() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut session =
        Session::<Hop>::local("hop", SessionOptions::default().record(file.path()).seed(5))
            .unwrap();
    for jump in 0..6 {
        // Two frames with no tick between them, and then one with several.
        session.give(Pad { jump: Some(jump), ..Pad::default() });
        session.give(Pad::default());
        let from = session.simulation().unwrap().tick();
        while session.simulation().unwrap().tick() == from {
            std::thread::sleep(ms(40));
            session.update();
        }
    }
    session.finish().unwrap();
    assert!(!session.is_running());

    let (mut log, mut jumps) = (Log::<Hop, _>::open(file.reopen().unwrap()).unwrap(), Vec::new());
    while log.advance().unwrap() {
        jumps.extend(log.inputs().get(seat(0)).unwrap().jump);
    }
    assert!(log.is_complete() && log.hash() == session.simulation().unwrap().hash());
    assert_eq!(jumps, [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_replay_that_cannot_be_made_is_refused_at_the_start() {
    let error =
        Session::<Hop>::local("hop", SessionOptions::default().record("no/such/folder/a.replay"))
            .err();
    assert!(matches!(error, Some(Error::Recording(why)) if why.contains("no/such/folder")));
}

#[test]
fn a_recording_moves_an_earlier_one_aside_and_replaces_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, read) =
        (folder.path().join("match"), |name| std::fs::read(folder.path().join(name)).unwrap());
    let record =
        |setup| Session::<Hop>::local(setup, SessionOptions::default().record(&path)).map(drop);
    record("hop").unwrap();
    let first = read("match");
    record("hop").unwrap();
    assert!(read("match.old1") == first && read("match").starts_with(b"9PINREPL"));

    std::fs::write(&path, "a world").unwrap();
    assert!(record("hop").unwrap_err().to_string().contains("not a replay"));
    assert_eq!(read("match"), b"a world");
}
