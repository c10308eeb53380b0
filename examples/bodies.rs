//! Bodies alone, with no world file and no network: `cargo run --example bodies`.

use ninepin::physics::{BodyDef, Material, Shape, World};
use ninepin::{Vec3, fx, vec3};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.add(BodyDef::fixed(Shape::cuboid(vec3!(40, 1, 40))?).at(vec3!(0, -0.5, 0)))?;

    let block = BodyDef::dynamic(Shape::cuboid(vec3!(1, 1, 1))?).mass(fx!(5));
    let tower = (0..5).map(|level| world.add(block.clone().at(vec3!(0, 0.5, 0) + Vec3::Y * level)));
    let top = tower.collect::<Result<Vec<_>, _>>()?[4];
    let ball = BodyDef::dynamic(Shape::sphere(fx!(0.4))?).mass(fx!(30)).material(Material::STEEL);
    world.add(ball.at(vec3!(-6, 2, 0.2)).velocity(vec3!(14, 1, 0)))?;

    let start = world.save();
    for second in 1..=4 {
        (0..60).for_each(|_| world.step());
        println!("{second} s: the top block is {:.2} m up", world.body(top)?.pose().at.y);
    }

    // Going back and stepping again gives the same bits, as it does on any other machine.
    let hash = world.hash();
    world.restore(&start);
    (0..240).for_each(|_| world.step());
    assert_eq!(world.hash(), hash);
    println!("hash {hash}");
    Ok(())
}
