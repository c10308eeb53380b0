#[test]
fn every_way_of_running_it_gives_the_same_bits() {
    ninepin::assert_deterministic_with_bots::<hill::Hill>(hill::WORLD, 2, 200);
}
