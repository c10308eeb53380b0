//! What a game draws and plays: frames, smoothing and events.

use crate::common::*;
use ninepin_net::protocol::{Client, Host, Link, Packet, Transmit};
use ninepin_net::{GameEvent, Status};

/// A host and two players with nothing between them, unless a test holds a direction up.
struct Table {
    now: Duration,
    host: Host<Hop>,
    clients: [Client<Hop>; 2],
    pads: [Pad; 2],
    /// What is held up on its way to the host, and from it, for player 0.
    held: [Option<Vec<Packet>>; 2],
    /// Player 0's, but for those that only luck makes.
    events: Vec<GameEvent<(Player, u32)>>,
    /// Where player 0 draws player 1 on each frame, in millimetres.
    drawn: Vec<f64>,
}

impl Table {
    fn new(smoothing: Duration) -> Table {
        let (now, mut host) = (
            Duration::ZERO,
            Host::new(Hop::default(), b"hop", Net::SECRET, HostOptions::default()),
        );
        let clients = [0, 1].map(|k| {
            host.connected(Link(k.into()), now);
            let options = with(|it: &mut ClientOptions| {
                (it.token, it.smoothing) = (Some(Token([k; 16])), smoothing)
            });
            Client::new(Net::SECRET, options, now).unwrap()
        });
        let mut table = Table {
            now,
            host,
            clients,
            pads: Default::default(),
            held: [None, None],
            events: Vec::new(),
            drawn: Vec::new(),
        };
        table.run(400);
        table.drawn.clear();
        table
    }

    /// A frame is 5 ms.
    fn run(&mut self, frames: usize) {
        for _ in 0..frames {
            self.now += ms(5);
            for (k, (client, pad)) in self.clients.iter_mut().zip(&mut self.pads).enumerate() {
                client.update(self.now, |_, _| Pad { jump: pad.jump.take(), ..pad.clone() });
                while let Some(packet) = client.poll_transmit() {
                    match self.held[0].as_mut().filter(|_| k == 0) {
                        Some(held) => held.push(packet),
                        None => self.host.receive(Link(k as u64), &packet, self.now),
                    }
                }
            }
            self.host.update(self.now);
            while let Some((Link(k), Transmit::Packet(packet))) = self.host.poll_transmit() {
                match self.held[1].as_mut().filter(|_| k == 0) {
                    Some(held) => held.push(packet),
                    None => self.clients[k as usize].receive(&packet, self.now),
                }
            }
            while let Some(event) = self.clients[0].poll_event() {
                self.events.extend(if let ClientEvent::Game(it) = event {
                    Some(it).filter(|it| it.event.0 != seat(63))
                } else {
                    None
                });
            }
            let pose = self.clients[0].frame(self.now).and_then(|frame| frame.pose(1_u32));
            self.drawn.extend(pose.map(|pose| pose.at.x.to_f64() * 1_000.0));
        }
    }

    /// The datagrams that were held up are lost, and the messages go on.
    fn release(&mut self) {
        let [up, down] = std::mem::take(&mut self.held)
            .map(|held| held.into_iter().flatten().filter(|it| matches!(it, Packet::Message(_))));
        up.for_each(|packet| self.host.receive(Link(0), &packet, self.now));
        down.for_each(|packet| self.clients[0].receive(&packet, self.now));
    }

    /// Player 1 moves half a metre while player 0 hears nothing of it.
    fn correct_by_half_a_metre(&mut self) {
        (self.held[1], self.pads[1].stick) = (Some(Vec::new()), 100);
        let tick = self.clients[1].simulation().unwrap().tick();
        while self.clients[1].simulation().unwrap().tick() < tick + 5 {
            self.run(1);
        }
        self.pads[1].stick = 0;
        self.run(30);
        assert!(self.drawn.drain(..).all(|x| x == 0.0));
        self.release();
    }

    fn told(&self) -> Vec<(u64, bool, Status)> {
        let first = self.events[0].id;
        self.events.iter().map(|it| (u64::from(it.id != first), it.is_new, it.status)).collect()
    }
}

#[test]
fn smoothing_spreads_half_a_metre_over_several_frames_and_ends_at_the_true_pose() {
    let [mut smooth, mut abrupt] = [ms(150), Duration::ZERO].map(Table::new);
    for table in [&mut smooth, &mut abrupt] {
        table.correct_by_half_a_metre();
        table.run(60);
        assert_eq!(table.clients[0].simulation().unwrap().field.places[&seat(1)], 500);
        assert_eq!(*table.drawn.last().unwrap(), 500.0);
    }
    let moves = |table: &Table| {
        Vec::from_iter(table.drawn.windows(2).map(|pair| pair[1] - pair[0]).filter(|by| *by != 0.0))
    };
    assert_eq!(moves(&abrupt), [500.0]);
    assert!(
        moves(&smooth).len() == 30
            && moves(&smooth).iter().all(|by| (by - 500.0 / 30.0).abs() < 0.01),
        "{:?}",
        smooth.drawn
    );
    assert_eq!(smooth.clients[0].confirmed(), abrupt.clients[0].confirmed(), "no state is touched");
}

#[test]
fn steady_motion_is_drawn_evenly_between_ticks() {
    let mut table = Table::new(ms(150));
    table.pads[1].stick = 100;
    table.run(200);
    table.drawn.clear();
    table.run(200);
    // 100 mm a tick is 30 mm a frame, and the pace may be steered by a twentieth.
    assert!(
        table.drawn.windows(2).all(|pair| (pair[1] - pair[0] - 30.0).abs() < 1.6),
        "{:?}",
        table.drawn
    );
    let (tick, frame) =
        (table.clients[0].simulation().unwrap().tick(), table.clients[0].frame(table.now).unwrap());
    assert!(
        frame.tick() == tick
            && (Fx::ZERO..=Fx::ONE).contains(&frame.share())
            && frame.poses().count() == 2
    );
}

#[test]
fn an_event_is_new_once_though_rollbacks_step_through_it_and_move_it() {
    let mut table = Table::new(ms(150));
    (table.held[0], table.pads[0].jump) = (Some(Vec::new()), Some(7));
    for stick in 0..12 {
        table.pads[1].stick = stick;
        table.run(1);
    }
    table.release();
    table.run(100);
    assert_eq!(table.told(), [(0, true, Status::Predicted), (0, false, Status::Confirmed)]);
    assert!(table.events[1].tick > table.events[0].tick && table.clients[0].stats().rollbacks > 2);
}

#[test]
fn an_event_that_does_not_come_about_then_is_cancelled() {
    let mut table = Table::new(ms(150));
    (table.held[0], table.pads[0].jump) = (Some(Vec::new()), Some(7));
    table.run(100);
    table.release();
    table.run(100);
    assert_eq!(
        table.told(),
        [(0, true, Status::Predicted), (0, false, Status::Cancelled), (1, true, Status::Confirmed)]
    );
}
