//! Pages, maps and tick inputs.

use ninepin_fixed::state::{Derived, Digest, Fields, Page, PagedMap, from_bytes, to_bytes};
use ninepin_fixed::{Input, Player, TickInputs};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

fn edits() -> impl Strategy<Value = Vec<(u32, Option<u8>)>> {
    proptest::collection::vec((prop_oneof![0..80_u32, any::<u32>()], any::<Option<u8>>()), 0..300)
}

fn apply(map: &mut PagedMap<u8>, model: &mut BTreeMap<u32, u8>, edits: &[(u32, Option<u8>)]) {
    for &(key, value) in edits {
        match value {
            Some(value) => drop((map.insert(key, value), model.insert(key, value))),
            None => assert_eq!(map.remove(key), model.remove(&key)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Pad {
    stick: i8,
    jump: bool,
}

impl Input for Pad {
    fn held(&self) -> Pad {
        Pad { jump: false, ..*self }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn a_paged_map_acts_as_a_map_and_leaves_its_snapshots_alone(first in edits(), second in edits()) {
        let (mut map, mut model) = (PagedMap::default(), BTreeMap::new());
        apply(&mut map, &mut model, &first);
        let (snapshot, old_model, old_digest) = (map.clone(), model.clone(), Digest::of(&map));
        apply(&mut map, &mut model, &second);

        prop_assert!(map.iter().eq(model.iter().map(|(key, value)| (*key, value))));
        let mut read = map.reader();
        for key in model.keys().chain(old_model.keys()) {
            prop_assert_eq!(read(*key), model.get(key));
        }
        prop_assert_eq!(Digest::from_scratch(&snapshot), old_digest);
        prop_assert_eq!(Digest::of(&map) == old_digest, model == old_model);
        let listed = map.keys_that_may_differ(&snapshot);
        for key in model.keys().chain(old_model.keys()) {
            prop_assert!(model.get(key) == old_model.get(key) || listed.contains(key));
        }
        // Decoding builds the tree by another history, and must reach the same hash.
        let decoded: PagedMap<u8> = from_bytes(&to_bytes(&map)).unwrap();
        prop_assert_eq!(Digest::of(&decoded), Digest::of(&map));
        prop_assert_eq!(Digest::from_scratch(&map), Digest::of(&map));
    }

    #[test]
    fn a_states_bytes_are_postcards_and_they_and_its_fields_read_back(bits: u128, shift in 0..128_u32, text: String, letter: char) {
        #[derive(Serialize, Deserialize)]
        struct Unit;
        #[derive(Serialize, Deserialize)]
        struct Pair(u8, i8);
        #[derive(Serialize, Deserialize)]
        enum Choice {
            Bare,
            One(Unit),
            Two(Pair, bool),
            Named { text: String, letter: Option<char> },
        }
        let (plain, signed) = (bits >> shift, bits as i128 >> shift);
        let value = (
            (plain, plain as u64, plain as u32, plain as u16),
            (signed, signed as i64, signed as i32, signed as i16),
            (f32::from_bits(bits as u32), f64::from_bits(bits as u64), None::<()>),
            vec![Choice::Bare, Choice::One(Unit), Choice::Two(Pair(bits as u8, bits as i8), shift > 64)],
            BTreeMap::from([(shift, Choice::Named { text, letter: Some(letter) })]),
            Vec::from_iter((0..64).flat_map(|power| [1_u64 << power, (1 << power) - 1])),
            std::net::Ipv4Addr::from(bits as u32),
        );
        prop_assert_eq!(to_bytes(&value), postcard::to_stdvec(&value).unwrap());
        fn read_back<T: Serialize + DeserializeOwned>(value: &T, cut: usize) -> [Vec<u8>; 2] {
            let bytes = to_bytes(value);
            let error = from_bytes::<T>(&bytes[..cut]).err().unwrap();
            assert_eq!(error.to_string(), "it ends too soon");
            [from_bytes::<T>(&bytes).unwrap(), Fields::of(value).migrate().unwrap()].map(|it| to_bytes(&it))
        }
        // A float that is no number may lose its bits on the way through the wider type.
        prop_assume!(!value.2.0.is_nan());
        prop_assert_eq!(read_back(&value, shift as usize), [to_bytes(&value), to_bytes(&value)]);
    }

    #[test]
    fn changes_rebuild_each_tick(ticks in proptest::collection::vec(proptest::collection::vec((0..4_usize, any::<Option<(bool, bool)>>()), 0..5), 0..20)) {
        let mut before = TickInputs::<Pad>::default();
        for edits in ticks {
            let mut tick = before.next();
            for (seat, edit) in edits {
                match edit {
                    Some((stick, jump)) => tick.set(Player::new(seat).unwrap(), Pad { stick: stick.into(), jump }),
                    None => tick.remove(Player::new(seat).unwrap()),
                }
            }
            prop_assert_eq!(&before.followed_by(&tick.changes_since(&before)), &tick);
            before = tick;
        }
    }
}

#[test]
fn hashing_after_one_write_visits_one_page() {
    static VISITS: AtomicU32 = AtomicU32::new(0);
    #[derive(Clone)]
    struct Counted(u32);
    impl Serialize for Counted {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            VISITS.fetch_add(1, Ordering::Relaxed);
            self.0.serialize(serializer)
        }
    }
    let mut map = PagedMap::<_>::default();
    (0..100_000).for_each(|key| map.insert(key, Counted(key)));
    let (snapshot, before) = (map.clone(), Digest::of(&map));
    VISITS.store(0, Ordering::Relaxed);
    map.get_mut(54_321).unwrap().0 += 1;
    assert_ne!(Digest::of(&map), before);
    assert_eq!(VISITS.load(Ordering::Relaxed), 16);
    assert_eq!(map.keys_that_may_differ(&snapshot).len(), 16);
}

#[test]
fn a_long_state_has_the_blake3_hash_of_its_bytes() {
    let list = Vec::from_iter((0..30_000_u64).map(|k| k * k));
    assert_eq!(
        Digest::of(&list).short().to_string(),
        blake3::hash(&to_bytes(&list)).to_hex()[..16]
    );
}

#[test]
fn a_page_stands_in_its_parent_as_its_blake3_hash() {
    let root = blake3::hash(blake3::hash(&[7]).as_bytes());
    assert_eq!(Digest::of(&Page::new(7_u8)).short().to_string(), root.to_hex()[..16]);
    assert_eq!(to_bytes(&Page::new(7_u8)), [7]);
}

#[test]
fn a_list_of_items_that_take_no_bytes_cannot_be_endless() {
    assert_eq!(from_bytes(&to_bytes(&vec![(); 1000])), Ok(vec![(); 1000]));
    assert!(from_bytes::<Vec<()>>(&to_bytes(&u64::MAX)).is_err());
}

#[test]
fn derived_data_is_not_saved_cloned_or_hashed() {
    let mut cache = Derived::<Vec<u8>>::default();
    let empty = Digest::of(&cache);
    cache.push(1);
    assert_eq!((Digest::of(&cache), cache.clone().len(), to_bytes(&cache).len()), (empty, 0, 0));
}

#[test]
fn a_number_changes_its_type_exactly_when_it_fits() {
    fn check<T: DeserializeOwned + TryFrom<i128> + PartialEq + std::fmt::Debug>(number: i128) {
        assert_eq!(Fields::of(&number).migrate::<T>().ok(), T::try_from(number).ok());
        if let Ok(plain) = u128::try_from(number) {
            assert_eq!(Fields::of(&plain).migrate::<T>().ok(), T::try_from(number).ok());
        }
    }
    for edge in (0..127).map(|power| 1_i128 << power) {
        for number in [edge - 1, edge, -edge, -edge - 1] {
            let all = [check::<u8>, check::<i8>, check::<u32>, check::<i64>, check::<u128>];
            all.iter().for_each(|check| check(number));
        }
    }
    assert!(Fields::of(&u128::MAX).migrate::<i128>().is_err());
}

#[test]
fn a_renamed_field_or_variant_keeps_its_value() {
    #[derive(Serialize)]
    enum Was {
        Idle { lives: u8, score: u8 },
    }
    #[derive(Debug, PartialEq, Deserialize)]
    enum Is {
        New,
        #[serde(alias = "Idle")]
        Resting {
            #[serde(rename = "score")]
            points: u8,
            #[serde(default = "seven")]
            luck: u8,
            fresh: (bool, Option<u8>),
            lives: u16,
        },
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Aliased {
        Idle {
            #[serde(alias = "lives", alias = "health")]
            hearts: u8,
            #[serde(alias = "armour")]
            shield: u8,
            score: u8,
        },
    }
    fn seven() -> u8 {
        7
    }
    let fields = Fields::of(&[Was::Idle { lives: 3, score: 40 }]);
    let expected = Is::Resting { points: 40, luck: 7, fresh: (false, None), lives: 3 };
    assert_eq!(fields.migrate(), Ok([expected]));
    let expected = || Aliased::Idle { hearts: 3, shield: 0, score: 40 };
    assert_eq!(fields.migrate(), Ok([expected()]));
    assert_eq!(from_bytes(&to_bytes(&(expected(), 9_u8))), Ok((expected(), 9_u8)));

    // A field that is filled in where it is missing is still read by its alias where it is not.
    #[derive(Serialize)]
    struct One {
        first: Was,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Two {
        second: Aliased,
        first: Aliased,
    }
    let fields = Fields::of(&One { first: Was::Idle { lives: 3, score: 40 } });
    let second = Aliased::Idle { hearts: 0, shield: 0, score: 0 };
    assert_eq!(fields.migrate(), Ok(Two { second, first: expected() }));
}

#[test]
fn a_tuple_that_has_become_a_struct_passes_over_its_aliases() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Score {
        #[serde(alias = "goals", alias = "runs")]
        points: u8,
        #[serde(alias = "health")]
        lives: u8,
    }
    assert_eq!(Fields::of(&(1_u8, 2_u8)).migrate(), Ok(Score { points: 1, lives: 2 }));
    assert_eq!(Fields::of(&(1_u8,)).migrate(), Ok(Score { points: 1, lives: 0 }));
    let error = Fields::of(&(1_u8, 2_u8, 3_u8)).migrate::<Score>().unwrap_err().to_string();
    assert!(error.contains("expected a struct"), "{error}");

    #[derive(Serialize)]
    struct Both {
        goals: u8,
        runs: u8,
    }
    let error = Fields::of(&Both { goals: 1, runs: 2 }).migrate::<Score>().unwrap_err();
    assert_eq!(error.to_string(), "runs: `points` is stored under two of its names");
}

#[test]
fn a_struct_whose_own_code_reads_only_a_list_is_still_matched_by_name() {
    use serde::de::{Deserializer, SeqAccess, Visitor};

    #[derive(Debug, PartialEq)]
    struct Point(Vec<u8>);
    impl<'de> Deserialize<'de> for Point {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Point, D::Error> {
            from.deserialize_struct("Point", &["x", "y", "z"], Point(Vec::new()))
        }
    }
    impl<'de> Visitor<'de> for Point {
        type Value = Point;
        fn expecting(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
            to.write_str("a point")
        }
        fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Point, A::Error> {
            while let Some(item) = items.next_element()? {
                self.0.push(item);
            }
            Ok(self)
        }
    }
    #[derive(Serialize)]
    struct Was {
        z: u16,
        gone: u8,
        x: u8,
    }
    assert_eq!(Fields::of(&Was { z: 3, gone: 9, x: 1 }).migrate(), Ok(Point(vec![1, 0, 3])));
    let error = Fields::of(&Was { z: 300, gone: 9, x: 1 }).migrate::<Point>().unwrap_err();
    assert_eq!(error.to_string(), "z: 300 does not fit in u8");
}
