//! A long match of `island` on virtual time: sixteen bots, two of which predict, on a lossy network, with one leaving and
//! another joining every 20 s. It takes the minutes and the replay's path, and fails on a desync or if memory grows.

use ninepin::net::protocol::{Client, Host, Link, Packet, Transmit};
use ninepin::net::{ClientOptions, HostEvent, HostOptions, InputsOnly, Token};
use ninepin::replay::Recorder;
use ninepin::{Game, Input, Match, PlayerInput, Random, Simulation, Stock, TickInputs, fx};
use std::{error::Error, fs::File, io::BufWriter, time::Duration};

const SECRET: [u8; 16] = [1; 16];
const FRAME: Duration = Duration::from_nanos(16_666_667);
/// Memory may differ by this much between the second of six stretches and any later one. The replay's index grows.
const SLACK_BYTES: i64 = 1 << 20;

/// One way of a connection: 50 ms, and for datagrams up to 20 more and 3% loss.
#[derive(Default)]
struct Wire(Vec<(Duration, Packet)>);

impl Wire {
    fn send(&mut self, packet: Packet, now: Duration, random: &mut Random) {
        let is_datagram = matches!(packet, Packet::Datagram(_));
        let delay =
            Duration::from_millis(50 + u64::from(random.below(20)) * u64::from(is_datagram));
        self.0.extend((!is_datagram || !random.chance(fx!(0.03))).then_some((now + delay, packet)));
    }

    fn arrivals(&mut self, now: Duration) -> Vec<Packet> {
        self.0.extract_if(.., |it| it.0 <= now).map(|it| it.1).collect()
    }
}

struct Guest<S: Simulation> {
    client: Client<S>,
    link: Link,
    input: PlayerInput,
    up: Wire,
    down: Wire,
}

struct Hub {
    host: Host<Match>,
    now: Duration,
    random: Random,
    joins: u64,
}

impl Hub {
    fn join<S: Simulation>(&mut self) -> Guest<S> {
        self.joins += 1;
        let (link, mut options) = (Link(self.joins), ClientOptions::default());
        options.token = Some(Token(u128::from(self.joins).to_le_bytes()));
        self.host.connected(link, self.now);
        let client = Client::new(SECRET, options, self.now).expect("those options are sound");
        Guest {
            client,
            link,
            input: PlayerInput::default(),
            up: Wire::default(),
            down: Wire::default(),
        }
    }

    /// Every bot looks at the host's world, since most have none of their own.
    fn serve<S: Simulation<Input = PlayerInput>>(
        &mut self,
        guest: &mut Guest<S>,
        sent: &[(Link, Transmit)],
    ) {
        for (_, transmit) in sent.iter().filter(|it| it.0 == guest.link) {
            if let Transmit::Packet(packet) = transmit {
                guest.down.send(packet.clone(), self.now, &mut self.random);
            }
        }
        guest
            .down
            .arrivals(self.now)
            .iter()
            .for_each(|packet| guest.client.receive(packet, self.now));
        guest.client.update(self.now, |_, player| {
            let game = self.host.simulation();
            guest.input = guest.input.held();
            game.game().bot(game.scene(), player, &mut guest.input, &mut self.random);
            guest.input.clone()
        });
        while guest.client.poll_event().is_some() {}
        while let Some(packet) = guest.client.poll_transmit() {
            guest.up.send(packet, self.now, &mut self.random);
        }
        guest
            .up
            .arrivals(self.now)
            .iter()
            .for_each(|packet| self.host.receive(guest.link, packet, self.now));
    }

    /// It says goodbye, and another takes its place.
    fn replace<S: Simulation>(&mut self, guest: &mut Guest<S>) {
        guest.client.leave();
        let last = guest
            .up
            .arrivals(Duration::MAX)
            .into_iter()
            .chain(std::iter::from_fn(|| guest.client.poll_transmit()));
        last.for_each(|packet| self.host.receive(guest.link, &packet, self.now));
        self.host.disconnected(guest.link, self.now);
        *guest = self.join();
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|it| it != "--bench");
    let minutes: u64 = arguments.next().map_or(Ok(60), |it| it.parse())?;
    let file = BufWriter::new(File::create(arguments.next().unwrap_or("soak.replay".into()))?);
    let world = Stock::WORLDS
        .iter()
        .find(|it| it.name == "island")
        .ok_or("there is no island")?
        .text
        .as_bytes();
    let mut recorded: Match = Match::load(world)?;
    let mut recorder =
        Recorder::new(file, world, &recorded, &TickInputs::default(), Default::default())?;
    let host = Host::new(recorded.clone(), world, SECRET, HostOptions::default());
    let mut hub = Hub { host, now: Duration::ZERO, random: Random::new(1), joins: 0 };
    let mut predicting = [(); 2].map(|()| hub.join::<Match>());
    let mut others = [(); 14].map(|()| hub.join::<InputsOnly<Match>>());

    let mut frame = |number: u64| {
        hub.now += FRAME;
        hub.host.update(hub.now);
        while let Some(event) = hub.host.poll_event() {
            if let HostEvent::Sealed { inputs, .. } = event {
                recorded.step(&inputs);
                recorder.record(&recorded, &inputs).expect("the replay is written");
            }
        }
        let sent = Vec::from_iter(std::iter::from_fn(|| hub.host.poll_transmit()));
        predicting.iter_mut().for_each(|guest| hub.serve(guest, &sent));
        others.iter_mut().for_each(|guest| hub.serve(guest, &sent));
        match (number % 1200, number as usize / 1200 % 16) {
            (600, turn @ 0..2) => hub.replace(&mut predicting[turn]),
            (600, turn) => hub.replace(&mut others[turn - 2]),
            _ => {}
        }
    };
    let (stretch, mut held) = (minutes * 600, Vec::new());
    for first in (0..6).map(|k| k * stretch) {
        let grown = allocation_counter::measure(|| (first..first + stretch).for_each(&mut frame))
            .bytes_current;
        held.push(held.last().unwrap_or(&0) + grown);
        println!(
            "After {} s the heap has grown by {} kB",
            (first + stretch) / 60,
            held[held.len() - 1] / 1000
        );
    }
    recorder.finish()?;

    let stats = hub.host.stats();
    println!("{} joins. {stats:#?}", hub.joins);
    match () {
        _ if stats.desyncs > 0 => Err("there was a desync".into()),
        _ if stats.players < 16 || stats.hashes_checked < stats.ticks => {
            Err("the match was not played in full".into())
        }
        _ if held[2..].iter().any(|bytes| bytes - held[1] > SLACK_BYTES) => {
            Err("memory is not level".into())
        }
        _ => Ok(()),
    }
}
