use super::*;
use ninepin_collide::Ray;

/// What a level ray from in front meets, so far to the left and so high.
fn shot(walk: &Walk, x: f64, y: f64) -> Option<(&'static str, HitZone, f64)> {
    let hit = walk.game.scene().cast_ray(Ray::new(v(x, y, 50.0), -Vec3::Z, fx!(99)), |_| true)?;
    hit.limb.map(|limb| (limb.name, limb.zone, hit.at.z.to_f64()))
}

#[test]
fn a_ray_says_which_limb_it_met_and_passes_what_is_only_capsule() {
    let mut walk = Walk::on_floor("");
    let limbs = [
        (0.0, 1.683, "head", HitZone::Head, 0.117),
        (0.0, 1.4, "chest", HitZone::Torso, 0.068 * 1.8),
        (0.252, 1.3, "left_upper_arm", HitZone::Arm, 0.03 * 1.8),
        (-0.252, 0.9, "right_forearm", HitZone::Arm, 0.024 * 1.8),
        (-0.1008, 0.3, "right_shin", HitZone::Leg, 0.034 * 1.8),
    ];
    for (x, y, name, zone, depth) in limbs {
        let hit = shot(&walk, x, y).unwrap();
        assert_eq!((hit.0, hit.1), (name, zone));
        near(hit.2, depth, 0.001);
    }
    assert_eq!([shot(&walk, 0.0, 0.3), shot(&walk, 0.2, 1.62)], [None; 2]);

    walk.controls.crouch = true;
    walk.run(30);
    assert_eq!((shot(&walk, 0.0, 1.2), shot(&walk, 0.0, 1.0).unwrap().0), (None, "head"));
    assert_eq!(shot(&walk, 0.0, walk.me().eye().y.to_f64()).unwrap().0, "head");
    assert!((70..107).all(|cm| shot(&walk, 0.0, f64::from(cm) / 100.0).is_some()));
    walk.controls.crouch = false;
    walk.run(30).scene().go_limp(player(0), Vec3::ZERO).unwrap();
    assert_eq!(shot(&walk, 0.0, 1.683).unwrap().1, HitZone::Head);
}

#[test]
fn a_wall_a_predicate_or_a_filter_shields_it_and_a_worlds_query_can_ask() {
    let query =
        "query.shot = { kind = 'cast', at = [0, 1.683, 5], travel = [0, 0, -9], limbs = true }\n";
    let walk = Walk::on_floor(&(block("shield", [-1.0, 0.0, 1.0], [1.0, 1.5, 1.1]) + query));
    let (scene, ray) = (walk.game.scene(), Ray::new(vec3!(0, 1.4, 5), -Vec3::Z, fx!(9)));
    assert_eq!(shot(&walk, 0.0, 1.4), None);
    let all = scene.casts(u64::MAX).cast_ray_all(ray, |_| true);
    assert_eq!(
        Vec::from_iter(all.iter().map(|it| it.limb.map(|it| it.name))),
        [None, Some("chest")]
    );
    assert_eq!(scene.casts(u64::MAX).cast_ray_all(ray, |it| it.being().is_none()).len(), 1);
    assert_eq!(scene.casts(scene.layer("solids").unwrap().on).cast_ray_all(ray, |_| true).len(), 1);
    near(scene.answer("shot").unwrap().hits[0].at.z.to_f64(), 0.117, 0.001);
}
