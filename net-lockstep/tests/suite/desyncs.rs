//! Finding, reporting and healing a desync, on virtual time.

use crate::common::*;
use ninepin_fixed::state::Fields;
use ninepin_replay::Bundle;

fn bundles(network: &Net) -> Vec<Bundle> {
    let read = |event: &HostEvent<Pad>| match event {
        HostEvent::Evidence(evidence) => Some(Bundle::read(&evidence.bundle[..]).unwrap()),
        _ => None,
    };
    network.news.iter().filter_map(read).collect()
}

#[test]
fn a_desync_is_named_at_its_tick_with_both_states_and_healed_while_the_others_play_on() {
    for fault in [200, 210, 239] {
        let network = Network::new(b"hop20000", fault, HostOptions::default(), busy).unwrap();
        let mut network = seated(network, 2, Conditions::new(100, 10, fx!(0.05)));
        network
            .join(clean(150), ClientOptions::default())
            .unwrap()
            .client
            .on_welcome(move |game, _| game.fault = Some(fault));
        network.run(ms(8_000));
        assert_eq!(
            network.finish(),
            Err(format!("guest 2: its hash of tick {fault} is not the log's"))
        );

        let mut truth = <Hop>::start(b"hop20000").unwrap();
        network.log()[..fault as usize].iter().for_each(|step| truth.step(&step.0));
        let [bundle] = &bundles(&network)[..] else { panic!("{:?}", network.news) };
        assert_eq!(
            (&*bundle.peer, bundle.host.tick, &bundle.host.state),
            ("player2", fault, &Fields::of(&truth.field))
        );
        truth.field.mixed ^= 1;
        assert_eq!(bundle.client.state, Fields::of(&truth.field));

        let [_, ClientEvent::Desync(desync), ClientEvent::Restored { tick, .. }] =
            network.guests[2].news[..]
        else {
            panic!()
        };
        assert!(
            (desync.tick, desync.client) == (fault, truth.hash())
                && (fault..fault + 60).contains(&tick)
        );
        for guest in &network.guests {
            assert_eq!(guest.client.confirmed().unwrap().1, network.host.simulation().hash());
        }
        assert!(
            network.guests[..2]
                .iter()
                .all(|guest| guest.news.len() == 1 && guest.client.stats().stalls == 0)
        );
        assert_eq!(network.host.stats().desyncs, 1);
    }
}

#[test]
fn a_desync_on_the_very_last_tick_is_found_with_its_state() {
    let mut network =
        network(with(|it: &mut HostOptions| (it.wait_for_players, it.last_tick) = (1, Some(61))));
    let guest = network.join(Conditions::new(100, 0, fx!(0.1)), ClientOptions::default()).unwrap();
    guest.client.on_welcome(|game, _| game.fault = Some(61));
    network.run(ms(4_000));
    assert!(network.host.is_finished());
    assert_eq!(
        (bundles(&network)[0].client.tick, network.guests[0].client.stats().desyncs),
        (61, 1)
    );
}

#[test]
fn a_client_that_no_snapshot_heals_is_put_out_with_one_bundle() {
    let mut network = players(1, clean(60));
    network
        .join(clean(60), ClientOptions::default())
        .unwrap()
        .client
        .on_welcome(|game, _| game.is_always_wrong = true);
    network.run(ms(10_000));
    let Some(Err(Error::Refused(why))) = network.guests[1].client.outcome() else { panic!() };
    assert!(why.contains("again and again"));
    assert_eq!(
        (bundles(&network).len(), network.host.stats().desyncs, network.guests[0].client.outcome()),
        (1, 6, None)
    );
}
