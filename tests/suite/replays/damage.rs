//! Replays that are cut short, damaged or forged.

use crate::common::chunks::{chunks, seal};
use crate::common::games::{DROP, idle, record};
use crate::common::sweep::sweep;
use crate::common::{Folder, spoil};
use ninepin::replay::{Error, Info, Playback, Recorder, Track};
use ninepin::state::TickHash;
use ninepin::{Match, Pose, Random, Simulation, Stock, TickInputs, check};
use std::io::{self, Cursor, Write};

/// Its top moves on every tick.
fn world() -> String {
    format!(
        "{DROP}part.top = {{ at = [3, 9, 0], solid = {{ shape = 'box', size = [1, 2, 3] }}, body = {{ spin = [1, 2, 3], gravity_factor = 0 }} }}"
    )
}

fn poses(track: &Track<Cursor<&[u8]>>) -> Vec<Pose> {
    track.things().map(|thing| thing.pose()).collect()
}

/// A replay, with each tick's hash and poses.
fn whole(ticks: usize) -> (Vec<u8>, Vec<(TickHash, Vec<Pose>)>) {
    let bytes = record::<Stock>(&world(), idle(ticks), |_| ());
    let mut track = Track::open(Cursor::new(&bytes[..])).unwrap();
    let truth =
        (0..=ticks).map(|_| ((track.hash(), poses(&track)), track.step().unwrap()).0).collect();
    (bytes, truth)
}

/// How many ticks the simulation shows and how many the track does, each of which must be true.
fn shown(bytes: &[u8], truth: &[(TickHash, Vec<Pose>)]) -> [usize; 2] {
    let mut counts = [0; 2];
    if let Ok(mut playback) = Playback::<Match, _>::open(Cursor::new(bytes)) {
        loop {
            let outcome = check::verify(&mut playback, |game| {
                assert_eq!(game.hash(), truth[game.tick() as usize].0);
                counts[0] += 1;
            });
            assert!(matches!(outcome, Ok(None) | Err(Error::Damaged(_))), "{outcome:?}");
            if outcome.is_ok() || !playback.skip_damage() {
                break;
            }
        }
    }
    if let Ok(mut track) = Track::open(Cursor::new(bytes)) {
        loop {
            assert_eq!((track.hash(), poses(&track)), truth[track.tick() as usize]);
            counts[1] += 1;
            if !track.step().unwrap_or_else(|_| track.skip_damage()) {
                break;
            }
        }
    }
    counts
}

#[test]
fn cut_at_any_byte_it_plays_every_whole_chunk() {
    let (bytes, truth) = whole(70);
    let all = chunks(&bytes);
    for cut in 0..=bytes.len() {
        let count = |name: &[u8; 4]| {
            all.iter().filter(|chunk| chunk.name == *name && chunk.range.end <= cut).count()
        };
        let ticks = 1 + (30 * count(b"TICK")).min(70);
        assert_eq!(
            shown(&bytes[..cut], &truth),
            [count(b"SETU") * ticks, count(b"KEYF") * ticks],
            "cut at {cut}"
        );
        match Info::read(Cursor::new(&bytes[..cut])) {
            Ok(info) => assert!(info.is_complete == (cut == bytes.len()) && info.damage.is_empty()),
            Err(error) => assert!(
                count(b"HEAD") == 0 && matches!(error, Error::Damaged(_) | Error::WrongKind(_))
            ),
        }
    }
}

#[test]
fn a_flipped_bit_in_any_chunk_is_named_and_costs_only_the_ticks_up_to_the_next_keyframe() {
    let (bytes, truth) = whole(1_230);
    for chunk in chunks(&bytes) {
        for at in [
            chunk.range.start + 5,
            chunk.range.start + 20 + chunk.range.len() % (chunk.range.len() - 20),
        ] {
            let mut bytes = bytes.clone();
            bytes[at] ^= 1 << (at % 8);
            let (counts, tick) = (shown(&bytes, &truth), (chunk.number as usize).min(1_230));
            let to_keyframe = 1_231 - if tick >= 1_200 { 1_230 - tick } else { 599 - tick % 600 };
            let expected = match &chunk.name {
                b"HEAD" => [0, 0],
                b"SETU" => [0, 1_231],
                b"TICK" => [to_keyframe; 2],
                b"TRAK" => [1_231, to_keyframe],
                b"CAST" | b"KEYF" if tick == 0 => [1_231, 631],
                _ => [1_231; 2],
            };
            assert_eq!(counts, expected, "{} {tick}, byte {at}", chunk.name.escape_ascii());
            let named = match Info::read(Cursor::new(&bytes)) {
                Ok(info) => info.damage,
                Err(Error::Damaged(damage)) => vec![damage],
                Err(other) => panic!("{other}"),
            };
            assert_eq!(
                Vec::from_iter(named.iter().map(|damage| damage.offset as usize)),
                [chunk.range.start]
            );
            if let (Ok(mut playback), b"PAGE" | b"KEYF" | b"INDX") =
                (Playback::<Match, _>::open(Cursor::new(&bytes)), &chunk.name)
            {
                playback.seek(1_210).unwrap();
                assert_eq!(playback.simulation().hash(), truth[1_210].0);
            }
        }
    }
}

#[test]
fn every_tick_is_reached_though_all_keyframes_share_a_damaged_page() {
    let (whole, truth) = whole(3_100);
    let all = chunks(&whole);
    for chunk in all.iter().filter(|chunk| matches!(&chunk.name, b"PAGE" | b"CAST")).take(3) {
        let mut bytes = whole.clone();
        bytes[chunk.range.end - 9] ^= 1;
        let (mut playback, mut track) = (
            Playback::<Match, _>::open(Cursor::new(&bytes[..])).unwrap(),
            Track::open(Cursor::new(&bytes[..])).unwrap(),
        );
        playback.seek(3_050).and(track.seek(3_050)).unwrap();
        assert_eq!((playback.simulation().hash(), poses(&track)), truth[3_050]);
    }
}

#[test]
fn a_small_file_cannot_swell_to_fill_the_memory() {
    let (bytes, _) = whole(30);
    let track = chunks(&bytes).into_iter().find(|chunk| chunk.name == *b"TRAK").unwrap();
    let changes = [ninepin::state::to_bytes(&5_000_000_u32), vec![0; 20_000_001]].concat();
    let body = [vec![1], miniz_oxide::deflate::compress_to_vec(&changes, 6)].concat();
    let bomb =
        [&bytes[..track.range.start], &seal(&track, &body), &bytes[track.range.end..]].concat();
    let memory = allocation_counter::measure(|| {
        let error = Track::open(Cursor::new(&bomb)).unwrap().step().unwrap_err();
        assert!(error.to_string().contains("limit on its size"), "{error}");
    });
    assert!(memory.bytes_max < 256 * bomb.len() as u64);
}

#[test]
fn the_commands_play_what_is_whole_and_name_the_damage() {
    let (folder, (mut bytes, _)) = (Folder::new(), whole(700));
    let chunk = chunks(&bytes)
        .into_iter()
        .find(|chunk| (chunk.name, chunk.number) == (*b"TICK", 90))
        .unwrap();
    bytes[chunk.range.end - 9] ^= 4;
    folder.write("bad", bytes);
    for command in
        ["info bad", "verify bad", "trace bad", "trace bad --track", "export bad bad.glb"]
    {
        let ran = folder.run(&format!("replay {command} --json"));
        let (said, words) =
            (ran.json(), format!("damaged at byte {}: the chunk TICK", chunk.range.start));
        assert!(
            ran.status == 2
                && ran.err.contains(&words)
                && said["ticks"] == 700
                && said["tick"].is_null(),
            "{command}: {said}"
        );
        if command.starts_with("trace") {
            assert!(
                ran.lines()
                    .iter()
                    .filter_map(|line| line["tick"].as_u64())
                    .eq((0..=90).chain(600..=700)),
                "{command}"
            );
        }
    }
}

#[test]
fn a_forged_file_is_refused_or_read_with_no_panic_and_in_bounded_memory() {
    let (mut random, mut counts) = (Random::new(1), [0; 2]);
    assert!(spoil::read_replay(&[]) && spoil::read_snapshot(&[]));
    let rounds = sweep("NINEPIN_ROUNDS", 160);
    for _ in 0..rounds {
        let script = Vec::from_iter((0..5).map(|_| random.below(256) as u8));
        let memory = allocation_counter::measure(|| {
            counts[0] += u64::from(spoil::read_replay(&script));
            counts[1] += u64::from(spoil::read_snapshot(&script));
        });
        assert!(memory.bytes_max < 64 << 20, "{script:?}");
    }
    let some_but_not_all = rounds / 20..rounds - rounds / 20;
    assert!(counts.iter().all(|count| some_but_not_all.contains(count)), "{counts:?}");
}

/// It fails once when it is full, and then has room again.
struct Disk<'a>(&'a mut Vec<u8>, Option<usize>);

impl Write for Disk<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.1.map_or(usize::MAX, |size| size - self.0.len());
        self.1.take_if(|_| room == 0).map_or_else(
            || self.0.write(&bytes[..bytes.len().min(room)]),
            |_| Err(io::ErrorKind::StorageFull.into()),
        )
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_is_an_error_that_keeps_what_was_written() {
    let (world, inputs, mut bytes) = (world(), TickInputs::default(), Vec::new());
    let mut game = <Match>::load(&world).unwrap();
    let mut recorder = Recorder::new(
        Disk(&mut bytes, Some(3_000)),
        world.as_bytes(),
        &game,
        &inputs,
        Default::default(),
    )
    .unwrap();
    let outcomes =
        Vec::from_iter((0..400).map(|_| (game.step(&inputs), recorder.record(&game, &inputs)).1));
    let failed_at = 1 + outcomes.iter().position(Result::is_err).unwrap();
    assert!(
        outcomes[failed_at..].iter().all(Result::is_err)
            && recorder.finish().is_err()
            && bytes.len() == 3_000
    );
    assert_eq!(shown(&bytes, &whole(400).1), [failed_at - 29; 2]);
}
