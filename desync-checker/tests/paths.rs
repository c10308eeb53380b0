//! How a difference is named.

use ninepin_checker::differences;
use ninepin_fixed::state::{Fields, from_bytes, to_bytes};
use ninepin_fixed::{Fx, Random, Wide, fx};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct UnitId(u32);

#[derive(Clone, Serialize)]
enum Order {
    Idle,
    Chase { target: UnitId, pace: Fx },
}

#[derive(Clone, Serialize)]
struct Unit {
    id: UnitId,
    order: Order,
    load: Option<Wide>,
}

#[derive(Clone, Serialize)]
struct Army {
    units: Vec<Unit>,
    gold: BTreeMap<String, i64>,
    waves: Vec<u8>,
}

fn army() -> Army {
    let order = Order::Chase { target: UnitId(0), pace: fx!(1.5) };
    let unit = |k| Unit { id: UnitId(k), order: order.clone(), load: Some(Wide::from(3)) };
    Army { units: (0..3).map(unit).collect(), gold: [("red".into(), 5)].into(), waves: vec![1, 2] }
}

fn told(change: impl FnOnce(&mut Army)) -> Vec<String> {
    let mut other = army();
    change(&mut other);
    let [a, b] = [army(), other].map(|army| {
        let mut fields = Fields::of(&army);
        fields.name(&UnitId(1), "knight\n\"one\"");
        from_bytes::<Fields>(&to_bytes(&fields)).unwrap()
    });
    differences(&a, &b).iter().map(ToString::to_string).collect()
}

#[test]
fn a_number_has_its_path_both_values_in_decimal_and_the_gap() {
    let order = Order::Chase { target: UnitId(0), pace: fx!(1.5) + Fx::ULP * 3 };
    assert_eq!(
        told(|army| army.units[1].order = order),
        [
            r#"units["knight\n\"one\""].order.Chase.pace: 1.5 against 1.5000000007 (3 units in the last place)"#
        ]
    );
    assert_eq!(
        told(|army| army.units[2].load = Some(Wide::from(fx!(3.25)))),
        ["units[#2].load: 3 against 3.25 (4611686018427387904 units in the last place)"]
    );
    assert_eq!(told(|_| {}), [""; 0]);
}

#[test]
fn what_one_side_lacks_puts_nothing_else_out_of_step() {
    assert_eq!(
        told(|army| _ = army.units.remove(0)),
        ["units[#0]: {id: #0, order: Chase {target: #0, pace: 1.5}, load: 3} against absent"]
    );
    assert_eq!(
        told(|army| _ = army.gold.insert("blue".into(), 1)),
        [r#"gold["blue"]: absent against 1"#]
    );
    assert_eq!(told(|army| army.waves.push(3)), ["waves[2]: absent against 3"]);
}

#[test]
fn another_variant_or_none_is_one_difference() {
    let found = told(|army| (army.units[0].order, army.units[2].load) = (Order::Idle, None));
    assert_eq!(
        found,
        [
            "units[#0].order: Chase {target: #0, pace: 1.5} against Idle",
            "units[#2].load: 3 against none"
        ]
    );
}

#[test]
fn a_map_that_holds_the_same_in_another_order_differs() {
    struct Unsorted([(u8, u8); 2]);
    impl Serialize for Unsorted {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.0)
        }
    }
    let [a, b] = [[(1, 0), (2, 0)], [(2, 0), (1, 0)]].map(|entries| Fields::of(&Unsorted(entries)));
    assert_eq!(differences(&a, &b)[0].to_string(), "state: [1] before [2] against [2] before [1]");
}

#[test]
fn damaged_fields_are_refused_or_compared_without_a_panic() {
    let (whole, mut random, mut compared) = (Fields::of(&army()), Random::new(4), 0);
    for _ in 0..20_000 {
        let mut bytes = to_bytes(&whole);
        for _ in 0..2 {
            let at = random.below(bytes.len() as u32) as usize;
            bytes[at] = random.below(17) as u8;
        }
        if let Ok(damaged) = from_bytes::<Fields>(&bytes) {
            assert_eq!(
                differences(&damaged, &whole).is_empty(),
                differences(&whole, &damaged).is_empty()
            );
            compared += 1;
        }
    }
    assert!(compared > 1000);
    // No words, 100,000 options one inside another, and no names.
    let nested = to_bytes(&([0_u8; 0].as_slice(), [vec![8_u8; 100_000], vec![0]].concat(), 0_u8));
    assert!(from_bytes::<Fields>(&nested).is_err());
}
