//! Seeking, cutting, and what a long match costs.

use crate::common::games::{DROP, record, scripted};
use crate::common::{BOWL, Folder};
use ninepin::replay::{Error, Info, Playback, Playhead, Recorder, Track};
use ninepin::state::{PagedMap, to_bytes};
use ninepin::*;
use std::{cell::Cell, io::Cursor, time::Duration};

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
}

/// Any simulation will do. Each step writes one cell of a large table, and the rest stand.
struct Table(u64, PagedMap<u64>);

impl Simulation for Table {
    type Input = ();
    type Event = u64;
    type State = (u64, PagedMap<u64>);

    fn identity() -> Identity {
        Identity::new("table", 1)
    }
    fn start(_: &[u8]) -> Result<Table, StartError> {
        let (mut cells, mut random) = (PagedMap::default(), Random::new(1));
        (0..20_000).for_each(|key| cells.insert(key, random.next_u64()));
        Ok(Table(0, cells))
    }
    fn tick(&self) -> u64 {
        self.0
    }
    fn step(&mut self, inputs: &TickInputs<()>) {
        STEPS.set(STEPS.get() + 1);
        self.0 += 1;
        self.1.insert((self.0 / 200 * 37 % 20_000) as u32, self.0 + inputs.iter().count() as u64);
    }
    fn events(&self) -> &[u64] {
        std::slice::from_ref(&self.0)
    }
    fn save(&self) -> Self::State {
        (self.0, self.1.clone())
    }
    fn restore(&mut self, state: &Self::State) {
        (self.0, self.1) = state.clone();
    }
}

fn record_table(ticks: u64) -> (Vec<u8>, Vec<state::TickHash>) {
    let (mut table, mut inputs) = (Table::start(b"").unwrap(), TickInputs::default());
    let (mut recorder, mut hashes) = (
        Recorder::new(Vec::new(), b"", &table, &inputs, Default::default()).unwrap(),
        vec![table.hash()],
    );
    for tick in 0..ticks {
        inputs = inputs.next();
        inputs.set(Player::new(tick as usize / 500 % 64).unwrap(), ());
        table.step(&inputs);
        recorder.record(&table, &inputs).unwrap();
        hashes.push(table.hash());
    }
    (recorder.finish().unwrap(), hashes)
}

fn steps_in(work: impl FnOnce()) -> u64 {
    let before = STEPS.get();
    work();
    STEPS.get() - before
}

#[test]
fn a_seek_gives_the_state_that_playing_gives_in_at_most_600_steps_and_scrubbing_takes_none() {
    let (bytes, hashes) = record_table(6_100);
    let unfinished = &bytes[..bytes.len() - 1];
    for bytes in [&bytes, unfinished] {
        let (mut playback, mut track) = (
            Playback::<Table, _>::open(Cursor::new(bytes)).unwrap(),
            Track::open(Cursor::new(bytes)).unwrap(),
        );
        let mut random = Random::new(2);
        for tick in [6_100, 0, 600, 599, 601, 1_200]
            .into_iter()
            .chain((0..12).map(|_| random.below(6_101).into()))
        {
            assert!(
                steps_in(|| playback.seek(tick).unwrap()) <= 600
                    && steps_in(|| track.seek(tick).unwrap()) == 0
            );
            assert_eq!([playback.simulation().hash(), track.hash()], [hashes[tick as usize]; 2]);
            assert!(track.events().eq((tick > 0).then(|| tick.to_string())));
        }
        assert!(matches!(playback.seek(6_101), Err(Error::NoSuchTick { last: 6_100, .. })));
    }
}

#[test]
fn keyframes_leave_out_the_pages_that_have_not_changed() {
    let one = to_bytes(&Table::start(b"").unwrap().save()).len() as u64;
    let [first, all] = [600, 12_000]
        .map(|ticks| Info::read(Cursor::new(record_table(ticks).0)).unwrap().bytes.keyframes);
    assert!(
        first > one / 2 && (all - first) / 19 < one / 100,
        "a state is {one} bytes, the first keyframe {first} and all {all}"
    );
}

#[test]
fn it_steps_back_cheaply_plays_at_any_speed_and_branches() {
    let (bytes, hashes) = record_table(1_300);
    let mut playback = Playback::<Table, _>::open(Cursor::new(bytes)).unwrap();
    assert!(!playback.step_back().unwrap());
    playback.seek(700).unwrap();
    let steps = steps_in(|| (0..200).for_each(|_| assert!(playback.step_back().unwrap())));
    assert!(playback.simulation().hash() == hashes[500] && steps < 200 * 11 + 600, "{steps}");

    let mut head = Playhead::new(playback.log().ticks());
    for (seconds, speed, tick) in [
        (2, fx!(4), 480),
        (1, fx!(-0.5), 450),
        (0, fx!(1), 450),
        (9, fx!(100), 1_300),
        (1, fx!(-0.125), 1_293),
    ] {
        playback.seek(head.advance(Duration::from_secs(seconds), speed)).unwrap();
        assert_eq!(playback.simulation().hash(), hashes[tick]);
    }
    assert_eq!(head.share(), fx!(0.5));

    let [(mut same, inputs), (mut other, _)] = [(); 2].map(|()| playback.branch().unwrap());
    same.step(&inputs.next());
    other.step(&TickInputs::default());
    assert!(
        same.hash() == hashes[1_294]
            && other.hash() != hashes[1_294]
            && playback.simulation().tick() == 1_293
    );
}

#[test]
fn recording_and_playing_take_no_more_memory_as_a_match_goes_on() {
    let world = format!(
        "{DROP}part.top = {{ at = [3, 9, 0], solid = {{ shape = 'box', size = [1, 2, 3] }}, body = {{ spin = [1, 2, 3], gravity_factor = 0 }} }}"
    );
    let [short, long] = [1_800, 36_000].map(|ticks| {
        let (mut game, inputs, file) =
            (<Match>::load(&world).unwrap(), TickInputs::default(), tempfile::tempfile().unwrap());
        let recording = allocation_counter::measure(|| {
            let mut recorder =
                Recorder::new(&file, world.as_bytes(), &game, &inputs, Default::default()).unwrap();
            for _ in 0..ticks {
                game.step(&inputs);
                recorder.record(&game, &inputs).unwrap();
            }
            recorder.finish().unwrap();
        });
        let playing = allocation_counter::measure(|| {
            let mut playback = Playback::<Match, _>::open(&file).unwrap();
            (0..ticks).step_by(450).for_each(|tick| playback.seek(tick).unwrap());
            let mut track = Track::open(&file).unwrap();
            while track.step().unwrap() {}
        });
        [recording.bytes_max, playing.bytes_max]
    });
    // The index takes 48 bytes for each keyframe, in lists that double.
    assert!((0..2).all(|k| long[k] < short[k] + short[k] / 20 + 4 * 48 * 60), "{short:?} {long:?}");
}

#[test]
fn a_cut_has_the_same_ticks_and_verifies() {
    let (folder, bowling) = (Folder::new(), Stock::WORLDS[0].text);
    folder.write("whole", record::<Stock>(bowling, scripted(bowling, BOWL, 1_300), |_| ()));
    let said = folder.ok("replay cut whole part --from 95 --to 640 --json").json();
    let info = folder.ok("replay info part --json").json();
    assert_eq!([&info["first_tick"], &info["ticks"], &info["keyframes"]], [95, 640, 2]);
    assert_eq!(folder.ok("replay verify part --json").json()["hash"], said["hash"]);
    assert_eq!(
        folder.ok("replay trace part --every 7").out,
        folder.ok("replay trace whole --from 95 --to 640 --every 7").out
    );
    assert!(
        folder.run("replay cut whole whole").err.contains("would destroy")
            && folder.run("replay cut whole x --from 1301").status == 2
    );
}
