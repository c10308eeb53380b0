//! The kinds of value that a key can hold, for [`keys!`](crate::keys). A table's builder and an enum of
//! [`words!`](crate::words) are kinds too.

use super::{Bounds, Fits, Form, IsDefault, Kind, Literal};
use crate::file::{FileError, Unit, Value};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Quat, TickRate, Vec3, Wide, WideVec3};
use std::marker::PhantomData;

#[doc(hidden)]
pub use ninepin_fixed::Fx as Number;

/// Declares a kind: what it is read as, its form, and how it is read.
macro_rules! kind {
    ($(#[$meta:meta])* $Kind:ident $(<$Of:ident: $Bound:ident>)? => $Read:ty, $form:expr, |$value:ident, $bounds:pat_param| $read:expr) => {
        $(#[$meta])*
        #[derive(Debug)]
        pub struct $Kind$(<$Of>(PhantomData<$Of>))?;

        impl$(<$Of: $Bound>)? Kind for $Kind$(<$Of>)? {
            type Read<'a> = $Read;
            const FORM: Form = $form;

            fn read<'a>($value: &Value<'a>, $bounds: Bounds) -> Result<Self::Read<'a>, FileError> {
                $read
            }
        }
    };
}

/// Lets builders take these Rust types for these kinds, as they print.
macro_rules! printed {
    ($($Kind:ty),+ => $Rust:tt) => { $(printed!(@each $Kind, $Rust);)+ };
    (@each $Kind:ty, [$($Rust:ty),+]) => {$(
        impl Fits<$Kind> for $Rust {
            fn literal(self) -> Literal {
                Literal::bare(self)
            }
        }
    )+};
}

/// Lets a value of the type that these kinds are read as be their default.
macro_rules! own_default {
    ($Rust:ty => $($Kind:ty),+) => {$(
        impl IsDefault<$Kind> for $Rust {
            fn value<'a>(self, _: TickRate) -> <$Kind as Kind>::Read<'a> {
                self
            }
        }
    )+};
}

/// A kind of number that has a [`Unit`].
pub trait Measure: Kind {
    /// That unit.
    const UNIT: Unit;
}

/// A force or the like. It may be past the limit on other numbers, and its unit may begin with k, M or G.
pub trait Strength: Kind {
    /// The spellings of its unit, with no `·`.
    const SPELLINGS: &'static [&'static str];
}

fn number(value: &Value, unit: Unit, bounds: Bounds) -> Result<Fx, FileError> {
    match bounds {
        Bounds::None => value.number(unit),
        Bounds::Between(min, max) => value.between(unit, min, max),
        Bounds::Limit(limit) => value.within(unit, limit),
    }
}

macro_rules! measures {
    ($($Kind:ident $unit:literal $help:literal,)+) => {$(
        kind!(#[doc = $help] $Kind => Fx, Form::Number($unit), |value, bounds| number(value, Unit::$Kind, bounds));
        printed!($Kind => [Fx, i32]);
        own_default!(Fx => $Kind);

        impl Measure for $Kind {
            const UNIT: Unit = Unit::$Kind;
        }
    )+};
}

measures! {
    Plain "" "A number with no unit.",
    Length "m" "A length.",
    Mass "kg" "A mass.",
    Density "kg/m³" "A density.",
    Time "s" "A time, which is read in seconds.",
    Rate "/s" "A rate, or a frequency.",
    Angle "rad" "An angle.",
    Speed "m/s" "A speed.",
    Spin "rad/s" "An angular speed.",
    Acceleration "m/s²" "An acceleration.",
}

macro_rules! strengths {
    ($($Kind:ident $unit:literal $spellings:tt $help:literal,)+) => {$(
        kind!(#[doc = $help] $Kind => Wide, Form::Number($unit), |value, _| value.strength(Self::SPELLINGS));
        printed!($Kind => [Wide, Fx, i32]);

        impl IsDefault<$Kind> for i32 {
            fn value<'a>(self, _: TickRate) -> <$Kind as Kind>::Read<'a> {
                self.into()
            }
        }

        impl Strength for $Kind {
            const SPELLINGS: &'static [&'static str] = &$spellings;
        }
    )+};
}

strengths! {
    Force "N" ["N"] "A force that is not negative.",
    Torque "N·m" ["Nm"] "A torque that is not negative.",
    Impulse "N·s" ["Ns"] "An impulse that is not negative.",
    AngularImpulse "N·m·s" ["Nms"] "An angular impulse that is not negative.",
    Stiffness "N/m" ["N/m"] "The stiffness of a spring.",
    Damping "N·s/m" ["Ns/m"] "The damping of a spring.",
    Power "W" ["W"] "A power.",
}

kind!(
    /// A length from 0 to 10 km.
    Distance => Fx, Length::FORM, |value, _| value.distance()
);
kind!(
    /// A time of up to a day, which is read as the nearest number of ticks.
    Ticks => u32, Time::FORM, |value, bounds| number(value, Unit::Time, bounds).and(value.ticks())
);
kind!(
    /// The time of a round, which is at least 0.1 s. It is read to the nearest 1/60 s, as so many ticks at 60 Hz, or at 120 in such a world.
    Period => u32, Time::FORM, |value, _| {
        let is_enough = value.sixtieths()? >= 6;
        if is_enough { value.beats() } else { Err(value.error("it must be at least 0.1 s")) }
    }
);
kind!(
    /// A whole number that is not negative.
    Count => u32, Plain::FORM, |value, bounds| match bounds {
        Bounds::Between(_, max) => {
            let count = value.count(max.floor() as u32)?;
            number(value, Unit::Plain, bounds).map(|_| count)
        }
        _ => value.count(i32::MAX as u32),
    }
);
kind!(
    /// A number whose unit depends on other keys. It is read as it is written.
    Quantity => Value<'a>, Plain::FORM, |value, _| Ok(*value)
);
kind!(
    /// `true` or `false`.
    Flag => bool, Form::Flag, |value, _| value.flag()
);
kind!(
    /// A string.
    Text => &'a str, Form::Text, |value, _| value.text()
);
kind!(
    /// A string that names something else, such as a part. It is read as it is written, to be looked up.
    Name => Value<'a>, Form::Text, |value, _| value.text().map(|_| *value)
);
kind!(
    /// Anything. It is read as it is written, and a builder takes a [`Literal`] or another builder.
    Any => Value<'a>, Form::Any, |value, _| Ok(*value)
);

printed!(Distance, Ticks, Period => [Fx, i32]);
printed!(Count => [u32]);
printed!(Quantity => [Wide, Fx, i32]);
printed!(Flag => [bool]);
own_default!(Fx => Distance);
own_default!(u32 => Count);
own_default!(bool => Flag);

impl IsDefault<Ticks> for Fx {
    fn value<'a>(self, rate: TickRate) -> <Ticks as Kind>::Read<'a> {
        rate.ticks(self)
    }
}

impl<S: AsRef<str>> Fits<Text> for S {
    fn literal(self) -> Literal {
        Literal::Text(self.as_ref().into())
    }
}

impl<S: AsRef<str>> Fits<Name> for S {
    fn literal(self) -> Literal {
        Fits::<Text>::literal(self)
    }
}

impl Fits<Any> for Literal {
    fn literal(self) -> Literal {
        self
    }
}

impl<S: Fits<S>> Fits<Any, First<()>> for S {
    fn literal(self) -> Literal {
        Fits::<S>::literal(self)
    }
}

kind!(
    /// `[x, y, z]` of a measure. A limit is on its length.
    Vector<M: Measure> => Vec3, Form::List(&M::FORM, Some(3)), |value, bounds| match bounds {
        Bounds::Limit(limit) => {
            limit.check_length(value.vector(M::UNIT)?).map_err(|error| value.error(error))
        }
        _ => {
            let [x, y, z] = value.exactly("numbers")?.map(|it| number(&it, M::UNIT, bounds));
            Ok(Vec3::new(x?, y?, z?))
        }
    }
);
kind!(
    /// `[x, y, z]` of a force or the like.
    WideVector<S: Strength> => WideVec3, Form::List(&S::FORM, Some(3)), |value, _| value.wide_vector(S::SPELLINGS)
);
kind!(
    /// `[x, y, z]`, within the limit on distance from the origin.
    Point => Vec3, Vector::<Length>::FORM, |value, _| value.place()
);
kind!(
    /// `[x, y, z]`, which is scaled to unit length.
    Direction => Vec3, Vector::<Plain>::FORM, |value, _| value.direction()
);
kind!(
    /// `{ angle, about }`, a quaternion `[x, y, z, w]`, or a bare angle about +y.
    Rotation => Quat,
    Form::Or(&Angle::FORM, &Form::Or(&Form::List(&Plain::FORM, Some(4)), &TurnSpec::FORM)),
    |value, _| value.rotation()
);
kind!(
    /// `[from, to]`, two lengths in order.
    Interval => [Fx; 2], Form::List(&Length::FORM, Some(2)), |value, _| value.range()
);

crate::keys! {
    /// A turn about an axis.
    pub struct TurnSpec {
        /// How far it turns.
        angle: Angle,
        /// The axis.
        about: Direction = Vec3::Y,
    }
}

fn numbers(all: impl IntoIterator<Item: std::fmt::Display>) -> Literal {
    Literal::List(all.into_iter().map(Literal::bare).collect())
}

macro_rules! vectors {
    ($($Kind:ty $([$Of:ident: $Bound:ident])?),+) => {$(
        impl$(<$Of: $Bound>)? Fits<$Kind> for Vec3 {
            fn literal(self) -> Literal {
                numbers(self.to_array())
            }
        }

        impl$(<$Of: $Bound>)? IsDefault<$Kind> for Vec3 {
            fn value<'a>(self, _: TickRate) -> <$Kind as Kind>::Read<'a> {
                Into::into(self)
            }
        }
    )+};
}

vectors!(Point, Direction, Vector<M> [M: Measure], WideVector<S> [S: Strength]);

impl<N: Fits<Length>> Fits<Interval> for [N; 2] {
    fn literal(self) -> Literal {
        Literal::List(self.map(N::literal).into())
    }
}

impl Fits<Rotation> for Quat {
    fn literal(self) -> Literal {
        numbers(self.to_array())
    }
}

impl Fits<Rotation> for TurnSpec {
    fn literal(self) -> Literal {
        Fits::<TurnSpec>::literal(self)
    }
}

printed!(Rotation => [Fx]);
own_default!(Quat => Rotation);

kind!(
    /// A list.
    List<K: Kind> => Vec<K::Read<'a>>,
    Form::List(&K::FORM, None),
    |value, bounds| value.list()?.map(|item| K::read(&item, bounds)).collect()
);
kind!(
    /// A list of two.
    Pair<K: Kind> => [K::Read<'a>; 2], Form::List(&K::FORM, Some(2)), |value, bounds| {
        let [first, second] = value.exactly("numbers")?;
        Ok([K::read(&first, bounds)?, K::read(&second, bounds)?])
    }
);
kind!(
    /// One value, or a list of them.
    OneOrMore<K: Kind> => Vec<K::Read<'a>>,
    Form::Or(&K::FORM, &List::<K>::FORM),
    |value, bounds| value.one_or_more().iter().map(|item| K::read(item, bounds)).collect()
);
kind!(
    /// One number that stands for two alike, or a list of the least and the most.
    Span<K: Kind> => [K::Read<'a>; 2], Form::Or(&K::FORM, &Pair::<K>::FORM), |value, bounds| {
        let [least, most] =
            if value.is_list() { value.exactly("numbers, the least and the most")? } else { [*value; 2] };
        Ok([K::read(&least, bounds)?, K::read(&most, bounds)?])
    }
);
kind!(
    /// A value, or `false` for none.
    OrFalse<K: Kind> => Option<K::Read<'a>>, Form::Or(&K::FORM, &Form::Flag), |value, bounds| {
        (value.flag() != Ok(false)).then(|| K::read(value, bounds)).transpose()
    }
);

/// A value of the first kind if it has that one's form, or else of the second.
#[derive(Debug)]
pub struct Or<A, B>(PhantomData<(A, B)>);

/// What an [`Or`] is read as.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Either<A, B> {
    First(A),
    Second(B),
}

impl<A: Kind, B: Kind> Kind for Or<A, B> {
    type Read<'a> = Either<A::Read<'a>, B::Read<'a>>;
    const FORM: Form = Form::Or(&A::FORM, &B::FORM);

    fn read<'a>(value: &Value<'a>, bounds: Bounds) -> Result<Self::Read<'a>, FileError> {
        match A::FORM.is_meant_by(value) {
            true => A::read(value, bounds).map(Either::First),
            false => B::read(value, bounds).map(Either::Second),
        }
    }
}

/// The ways in which a Rust value [`Fits`] a kind that has two forms.
#[doc(hidden)]
pub struct First<Way>(PhantomData<Way>);
#[doc(hidden)]
pub struct Second<Way>(PhantomData<Way>);

/// Lets a builder take for the first kind whatever it takes for the second.
macro_rules! takes {
    ($([$($Of:ident),+] $Kind:ty, $Way:ident => $Inner:ty;)+) => {$(
        impl<$($Of),+, Way, T: Fits<$Inner, Way>> Fits<$Kind, $Way<Way>> for T {
            fn literal(self) -> Literal {
                Fits::<$Inner, Way>::literal(self)
            }
        }
    )+};
}

takes! {
    [A, B] Or<A, B>, First => A;
    [A, B] Or<A, B>, Second => B;
    [K] OneOrMore<K>, First => K;
    [K] OneOrMore<K>, Second => List<K>;
    [K] Span<K>, First => K;
    [K] Span<K>, Second => Pair<K>;
    [K] OrFalse<K>, First => K;
    [K] OrFalse<K>, Second => Flag;
}

impl<K, Way, I: IntoIterator<Item: Fits<K, Way>>> Fits<List<K>, Way> for I {
    fn literal(self) -> Literal {
        Literal::List(self.into_iter().map(Fits::literal).collect())
    }
}

impl<K, Way, T: Fits<K, Way>> Fits<Pair<K>, Way> for [T; 2] {
    fn literal(self) -> Literal {
        Literal::List(self.map(T::literal).into())
    }
}

impl<K: Kind, T: IsDefault<K>> IsDefault<Pair<K>> for [T; 2] {
    fn value<'a>(self, rate: TickRate) -> <Pair<K> as Kind>::Read<'a> {
        self.map(|it| it.value(rate))
    }
}

impl<K: Kind, T: IsDefault<K>> IsDefault<Span<K>> for [T; 2] {
    fn value<'a>(self, rate: TickRate) -> <Span<K> as Kind>::Read<'a> {
        self.map(|it| it.value(rate))
    }
}

impl IsDefault<OrFalse<Speed>> for Fx {
    fn value<'a>(self, _: TickRate) -> <OrFalse<Speed> as Kind>::Read<'a> {
        Some(self)
    }
}

crate::words!(for BodyKind as "kind of body" { Dynamic = "dynamic", Kinematic = "kinematic", Static = "static" });

/// An angle in radians, for a range or a default. It has the bits of as many degrees in a file.
pub const fn degrees(count: i64) -> Fx {
    Fx::from_bits((Fx::PI.to_bits() * count + 90 * count.signum()) / 180)
}
impl IsDefault<Period> for Fx {
    fn value<'a>(self, rate: TickRate) -> <Period as Kind>::Read<'a> {
        crate::file::beat_rate(rate).ticks(self)
    }
}
