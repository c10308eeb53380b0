//! Every rule can be set up from Rust.

use crate::common::*;
use ninepin_worlds::specs::*;

const WRITTEN: &str = "
wind = { velocity = [3, 0, 0], gust = 0.5 }
sea = { level = -2, waves = [{ height = 0.25, length = 9 }] }
flags.open = true
props.lawn.quiet_for = 2
beings = { inventory = 2, water_speed = 1 }
query.beam = { kind = 'cast', travel = [0, -9, 0] }
design.ball = { solid = { shape = 'sphere', radius = 0.5 }, body.mass = 3 }
vehicle.cart.body = { length = 2, width = 1, height = 0.25, mass = 200 }
vehicle.cart.axles = [{ at = 0, track = 1, wheel = { radius = 0.5, mass = 9 }, spring = { stiffness = 9000, length = 0.25 } }]
action.go = { offered = 'open', throw = { part = 'ball', speed = 4 }, push = { part = 'ball', impulse = [1, 0, 0] } }
[part]
ball = { copy = 'ball', prop = 'lawn', at = [0, 1, 0] }
deck = { platform.stand_on = { x = [-9, 9], z = [-9, 9] }, motion.keyframes = [{ move = [1, 0, 0], over = 9 }] }
moon = { at = [0, 99, 0], gravity = { radius = 1, reach = 5 }, gravity_mass.mass = 9 }
rock = { at = [9, 99, 0], gravity_body = {} }
line = { at = [0, 9, 0], rope = { to = [0, -2, 0], pin = 'start' } }
deer = { at = [5, 0, 5], roam.radius = 6 }
guard = { at = [-5, 0, 5], being = true }
cart = { at = [5, 1, -5], car = 'cart' }
chest = { seat = {}, domain = { kind = 'container', size = [1, 1, 1] }, area = { shape = 'sphere', radius = 2 } }
door.gate = { edges = { x = [-1, 1], y = [0, 2] }, to = 'chest' }
";

fn built() -> WorldSpec {
    let at = |x: i32, y: i32, z: i32| PartSpec::new().at(Vec3::new(x.into(), y.into(), z.into()));
    let axle = AxleSpec::new().at(0).track(1).wheel(WheelSpec::new().radius(fx!(0.5)).mass(9));
    let cart = VehicleSpec::new()
        .body(ChassisSpec::new().length(2).width(1).height(fx!(0.25)).mass(200))
        .axles([axle.spring(CoilSpec::new().stiffness(9000).length(fx!(0.25)))]);
    let ball = PartSpec::new()
        .solid(SolidSpec::new().shape(ShapeKind::Sphere).radius(fx!(0.5)))
        .body(BodySpec::new().mass(3));
    let go = ActionSpec::new()
        .offered("open")
        .throw(ThrowSpec::new().part("ball").speed(4))
        .push(PushSpec::new().part("ball").impulse(Vec3::X));
    let deck = PartSpec::new()
        .platform(PlatformSpec::new().stand_on(RectangleSpec::new().x([-9, 9]).z([-9, 9])))
        .motion(MotionSpec::new().keyframes([KeyframeSpec::new().travel(Vec3::X).time(9)]));
    let chest = PartSpec::new()
        .seat(SeatSpec::new())
        .domain(DomainSpec::new().kind("container").size(vec3!(1, 1, 1)))
        .area(AreaSpec::new().shape(AreaShape::Sphere).radius(2));
    WorldSpec::new()
        .wind(WindSpec::new().velocity(vec3!(3, 0, 0)).gust(fx!(0.5)))
        .sea(SeaSpec::new().level(-2).waves([WaveSpec::new().height(fx!(0.25)).length(9)]))
        .flags("open", true)
        .props("lawn", PropsSpec::new().quiet_for(2))
        .beings(BeingSpec::new().inventory(2).water_speed(1))
        .query("beam", QuerySpec::new().kind(QueryKind::Cast).travel(vec3!(0, -9, 0)))
        .design("ball", ball)
        .vehicle("cart", cart)
        .action("go", go)
        .part("ball", at(0, 1, 0).copy("ball").prop("lawn"))
        .part("deck", deck)
        .part(
            "moon",
            at(0, 99, 0)
                .gravity(GravitySpec::new().radius(1).reach(5))
                .gravity_mass(GravityMassSpec::new().mass(9)),
        )
        .part("rock", at(9, 99, 0).gravity_body(GravityBodySpec::new()))
        .part("line", at(0, 9, 0).rope(RopeSpec::new().to(vec3!(0, -2, 0)).pin("start")))
        .part("deer", at(5, 0, 5).roam(RoamSpec::new().radius(6)))
        .part("guard", at(-5, 0, 5).being(true))
        .part("cart", at(5, 1, -5).car("cart"))
        .part("chest", chest)
        .part(
            "door",
            PartSpec::new()
                .gate(GateSpec::new().edges(EdgesSpec::new().x([-1, 1]).y([0, 2])).to("chest")),
        )
}

#[test]
fn a_world_that_is_built_with_every_rule_is_the_one_that_is_written() {
    let [built, written] = [built().to_string(), WRITTEN.into()].map(|text| {
        let mut game = load(&text);
        play(&mut game, "input = [{ tick = 5, action = 'go' }]", 30);
        game
    });
    assert_eq!(built.hash(), written.hash());
    // Platforms have no state, and nothing glides yet.
    assert_eq!(built.scene().rules_in_use().count(), 19);
}

#[test]
fn a_part_is_given_a_rule_in_a_running_match_and_a_fault_changes_nothing() {
    let mut game =
        load(&format!("part.a.at = [0, 0, 5]\npart.b.at = [9, 0, 0]\npart.c = {{}}{FLOOR}"));
    play(&mut game, "", 5);
    let gate = |to: &str| {
        PartSpec::new().gate(GateSpec::new().edges(EdgesSpec::new().x([-1, 1]).y([0, 3])).to(to))
    };
    let before = game.hash();
    assert!(
        game.scene_mut().give("a", &gate("nowhere")).unwrap_err().to_string().contains("nowhere")
    );
    assert_eq!(game.hash(), before);

    game.scene_mut().give("a", &gate("b")).unwrap();
    game.scene_mut().give("c", &PartSpec::new().being(BeingSpec::new().walk_speed(6))).unwrap();
    let mut controls = Controls::default();
    controls.walk = Axis::new(Fx::ONE);
    game.scene_mut().drive("c", controls).unwrap();
    assert_eq!(ticks_of(&play(&mut game, "", 90), "crossed a c").len(), 1);
    near(at(&game, "c").x.to_f64(), 9.0, 1e-6);
}
