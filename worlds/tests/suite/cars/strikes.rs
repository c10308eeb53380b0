use super::*;

/// Coasts from 12 m/s at a thing that is 10 m ahead. Gives how often that was struck, and the car's speed after 1.5 s.
fn run_at(vehicles: &str, thing: &str) -> (usize, f64, Match) {
    let mut game = world(vehicles, "buggy", &format!("[part.thing]\nat = [10, 0, 0]\n{thing}"));
    set_going(&mut game, 12);
    let events = play(&mut game, "", 90);
    (ticks_of(&events, "hit thing car").len(), speed(&game), game)
}

const POST: &str = "solid = { shape = 'box', size = [0.6, 1.4, 0.6], at = [0, 0.7, 0] }\n";

#[test]
fn it_strikes_a_creature_and_goes_on_while_that_runs_out_of_its_way() {
    let (hits, speed, mut game) = run_at(VEHICLES, &format!("{POST}roam = {{ pause = [60, 60] }}"));
    assert!(hits == 1 && speed > 11.0, "{hits} hits, {speed} m/s");
    wait(&mut game, 120);
    assert!(at(&game, "thing").z.abs() > fx!(1.5), "{}", at(&game, "thing"));
}

#[test]
fn it_strikes_what_is_marked_and_stops_on_what_is_not() {
    let (hits, speed, _) = run_at(VEHICLES, &format!("{POST}hittable = true"));
    assert!(hits == 1 && speed > 11.0, "{hits} hits, {speed} m/s");
    for (vehicles, thing) in [
        (VEHICLES.to_string(), POST.to_string()),
        (VEHICLES.to_string(), format!("{POST}roam = {{ pause = [60, 60] }}\nhittable = false")),
        (altered("hit = {", "hit = false\n# {"), format!("{POST}hittable = true")),
    ] {
        let (hits, speed, _) = run_at(&vehicles, &thing);
        assert!(hits == 0 && speed < 1.0, "{thing}: {hits} hits, {speed} m/s");
    }
}

#[test]
fn a_loose_part_that_is_marked_is_struck_and_sent_flying() {
    let (hits, _, game) = run_at(VEHICLES, &format!("{POST}body.mass = 20\nhittable = true"));
    assert!(hits == 1 && at(&game, "thing").x > fx!(15), "{hits} hits");
}
