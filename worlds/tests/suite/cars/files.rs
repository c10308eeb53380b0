use super::*;

#[track_caller]
fn assert_refused(text: &str, words: &[&str]) {
    let error = refusal(text).to_string();
    assert!(words.iter().all(|word| error.contains(word)), "{error}");
}

#[test]
fn a_description_that_cannot_stand_is_refused_with_the_key_and_the_reason() {
    let bare = "[vehicle.sled]\nbody = { length = 2, width = 1, height = 1, mass = 9 }\n";
    assert_refused(bare, &["`sled`", "needs the key `axles`"]);
    assert_refused(&format!("{bare}axles = []"), &["`axles`", "no wheels to stand on"]);
    assert_refused(
        &format!("gravity = [0, 0, 0]\n{VEHICLES}"),
        &["`gravity`", "cannot stand without"],
    );
    for (from, to, words) in [
        ("sag = 0.12", "sag = 0.31", ["`sag`", "beyond the spring's `travel`"]),
        ("travel = 0.3", "travel = 0.4", ["`travel`", "beyond the spring's `length`"]),
        ("length = 0.06", "length = 0.2", ["`length`", "rest on its stops"]),
        ("stiffness = 40000", "stiffness = 0", ["`stiffness`", "holds nothing up"]),
        ("[0, -0.15, 0]", "[1.3, -0.15, 0]", ["`centre`", "tip over"]),
        ("[0, -0.15, 0]", "[0, -0.15, 0.9]", ["`centre`", "tip over"]),
        ("height = 0.7", "height = 1.1", ["`height`", "lie on the ground"]),
        ("at = -1.2", "at = 1.2", ["`at`", "another axle"]),
        ("driven = true", "driven = false", ["`engine`", "no axle is `driven`"]),
        ("[3, 2, 1.4]", "[2, 3]", ["`gears`", "less than the one before"]),
        ("[4000, 200]", "[900, 200]", ["`curve`", "more than the one before"]),
        ("shift_up = 5400", "shift_up = 6400", ["`engine`", "under `max_rpm`"]),
        ("spin_torque", "spinTorque", ["unknown key `spinTorque`", "`engine`"]),
        ("hit = ", "seats = ['saddle']\nhit = ", ["`seats`", "no point named `saddle`"]),
        ("copy = \"manual\"", "copy = \"automatic\"", ["`copy`", "copies itself"]),
    ] {
        assert_refused(&altered(from, to), &words);
    }
}

#[test]
fn a_part_cannot_say_what_its_vehicle_does() {
    for (keys, words) in [
        ("car = 'bugy'", "no vehicle named `bugy`"),
        ("car = 'buggy'\nbody = { mass = 5 }", "has this from its vehicle"),
        ("car = 'buggy'\nsolid = { shape = 'sphere', radius = 1 }", "has this from its vehicle"),
        ("car = 'buggy'\nscale = 2", "cannot be scaled"),
        ("car = { vehicle = 'buggy', gear = 1 }", "has no gears"),
        ("car = { vehicle = 'manual', gear = 4 }", "outside its range"),
        ("car = 'buggy'\n[part.'car/wheel1']", "another part has it"),
    ] {
        assert_refused(&format!("{VEHICLES}[part.car]\n{keys}"), &[words]);
    }
}

#[test]
fn no_number_at_the_end_of_its_range_makes_a_panic() {
    let text = format!("{VEHICLES}{PLAIN}");
    let (end, mut ran) = (VEHICLES.len(), 0);
    let is_digit = |at: usize| text.as_bytes()[at].is_ascii_digit() || text.as_bytes()[at] == b'.';
    for from in (1..end).filter(|&at| is_digit(at) && " [".contains(&text[at - 1..at])) {
        let to = (from..end).find(|&at| !is_digit(at)).unwrap();
        for number in ["0", "0.01", "9", "1000000", "100000000"] {
            let Ok(mut game) = <Match>::load([&text[..from], number, &text[to..]].concat()) else {
                continue;
            };
            for (k, name) in (0..).zip(["buggy", "automatic", "electric"]) {
                let id = game
                    .scene_mut()
                    .spawn_car(name, Pose::at(vec3!(0, 0.53, 0) + Vec3::Z * 30 * k));
                game.scene_mut().car_mut(id.unwrap()).unwrap().pedal(Fx::ONE).steer(Fx::ONE);
            }
            (0..5).for_each(|_| game.step(&TickInputs::default()));
            assert_eq!(game.scene().cars().flat_map(|car| car.wheels()).count(), 12);
            ran += 1;
        }
    }
    assert!(ran > 150, "{ran}");
}

#[test]
fn a_motorcycle_or_a_tracked_vehicle_that_cannot_stand_or_steer_is_refused_with_its_key() {
    let cases = [
        ("mount = 0, steered = true", "mount = 0", "`axles`", "cannot steer or stay up"),
        (
            "  { at = -0.72, st",
            "  { at = 0, steered = false },\n  { at = -0.72, st",
            "`axles`",
            "two axles",
        ),
        ("air_drag = 0.4 }", "air_drag = 0.4 }\nsteering.angle = 0", "`angle`", "cannot steer"),
        (
            "body = { length = 1.6, width = 0.4",
            "steering.max_lean = 1\nbody = { length = 1.6, width = 0.8",
            "max_lean",
            "would scrape",
        ),
        (
            "air_drag = 0.4 }",
            "air_drag = 0.4 }\nsteering.turn_speed = 1",
            "turn_speed",
            "`tracked`",
        ),
        (
            "kind = \"electric\", torque = 1500, power = \"300 kW\", ratio = 12, max_rpm = 4000,",
            "",
            "`engine`",
            "cannot steer",
        ),
        ("track = 2.7", "track = 0.9", "`axles`", "cannot steer"),
    ];
    for (from, to, key, why) in cases {
        assert!(OTHERS.contains(from), "{from}");
        let said = refusal(&OTHERS.replace(from, to)).to_string();
        assert!(said.contains(key) && said.contains(why), "{said}");
    }
}
