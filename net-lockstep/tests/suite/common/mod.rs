//! Matches of the small game on virtual time.
#![allow(dead_code, unused_imports)]

mod hop;

pub use hop::{Field, Hop, Pad};
pub use ninepin_fixed::{Fx, Player, Profile, Random, Simulation, fx};
pub use ninepin_net::simulator::{Guest, Network};
pub use ninepin_net::{
    ClientEvent, ClientOptions, Conditions, Error, HostEvent, HostOptions, Token,
};
pub use std::time::Duration;

pub type Net<'a> = Network<'a, Hop>;

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn clean(round_trip_ms: u64) -> Conditions {
    Conditions::new(round_trip_ms, 0, Fx::ZERO)
}

pub fn seat(number: usize) -> Player {
    Player::new(number).unwrap()
}

pub fn with<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    change(&mut options);
    options
}

/// It changes its stick and jumps at random.
pub fn busy(_: &Hop, _: Player, pad: &mut Pad, random: &mut Random) {
    if random.chance(fx!(0.15)) {
        pad.stick = random.below(200) as i8;
    }
    pad.jump = random.chance(fx!(0.05)).then(|| random.below(1 << 20));
}

pub fn network(options: HostOptions) -> Net<'static> {
    Network::new(b"hop", 1, options, busy).unwrap()
}

/// Each joins before the next, so guest k has seat k.
pub fn seated<'a>(mut network: Net<'a>, count: usize, path: Conditions) -> Net<'a> {
    for _ in 0..count {
        network.join(path, ClientOptions::default()).unwrap();
        while network.guests.last().unwrap().client.peer().is_none() {
            network.run(ms(10));
        }
    }
    network
}

pub fn players(count: usize, path: Conditions) -> Net<'static> {
    seated(network(HostOptions::default()), count, path)
}

pub fn tick_of(guest: &Guest<Hop>) -> u64 {
    guest.client.simulation().unwrap().tick()
}

/// The audit passes, and everyone who is still there ends well, at the host's last tick.
#[track_caller]
pub fn assert_ends_well(network: &mut Net, guests: impl IntoIterator<Item = usize>) {
    assert_eq!(network.finish(), Ok(()));
    let last = network.host.simulation();
    for guest in guests {
        let client = &network.guests[guest].client;
        assert_eq!(
            (client.outcome(), client.confirmed()),
            (Some(Ok(())), Some((last.tick(), last.hash()))),
            "guest {guest}"
        );
    }
    assert_eq!(network.host.stats().desyncs, 0);
}
