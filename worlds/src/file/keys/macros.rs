//! The macros that declare keys and words.

/// Declares the keys of a table, once. That gives its builder, its reader, and its part of the schema.
///
/// ```
/// use ninepin_worlds::file::kinds::{Distance, Flag, Speed};
/// use ninepin_worlds::{keys, specs::PartSpec};
/// use ninepin_fixed::fx;
///
/// keys! {
///     /// A fan, which blows along its part's +z.
///     pub struct FanSpec {
///         /// How far it blows.
///         reach: Distance,
///         /// The speed of the air.
///         speed: Speed[0, 50] = fx!(5),
///         /// Whether it runs from the start.
///         is_on as "on": Flag = true,
///     }
/// }
///
/// keys! {
///     /// The key that makes a part a fan.
///     pub trait FanKeys for PartSpec, read by OfPart {
///         /// Makes it a fan.
///         fan: FanSpec,
///     }
/// }
///
/// let part = PartSpec::new().fan(FanSpec::new().reach(4).is_on(false));
/// assert_eq!(part.to_string(), "fan.on = false\nfan.reach = 4\n");
/// ```
///
/// A `struct` is a table of its own, and a `trait` adds keys to other tables. Each key has a line of help, a name and
/// a [kind](crate::file::kinds), and may have these:
///
/// | Written | Means |
/// | --- | --- |
/// | `name as "key"` | The key's name in a file, if that cannot be a method's |
/// | `name[entry]` | It holds a table of the user's own names, and the kind is that of each entry |
/// | `Kind[0, 50]`, `Kind[limits::MASS]` | The range of its numbers |
/// | `= value` | Its default |
/// | `#[only(box, ramp)]` | Only these kinds of the table have it |
///
/// `FanSpec::read` and `OfPart::of` give a reader, which has a method for each key that gives its
/// [`Key`](crate::file::Key). `OfPart::KEYS` is for [`Rule::PART_KEYS`](crate::Rule::PART_KEYS).
#[macro_export]
macro_rules! keys {
    ($(#[$meta:meta])* $vis:vis struct $Spec:ident $(with $($Group:ty),+)? { $($keys:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[must_use]
        $vis struct $Spec($crate::file::Table);

        const _: () = {
            use $crate::file::{Bounds, Fields, FileError, Fits, Form, Kind, Literal, Spec, TableInfo};

            $crate::keys!(@reader pub Reader { $($keys)* });

            #[allow(dead_code, clippy::wrong_self_convention)]
            impl $Spec {
                /// One with no keys set.
                pub fn new() -> Self {
                    Self::default()
                }

                /// Reads such a table from a file. It refuses any key that is not declared.
                pub fn read(fields: Fields<'_>) -> Result<Reader<'_>, FileError> {
                    fields.check_declared(Self::INFO.groups).map(|()| Reader(fields))
                }

                /// The same, without that check.
                pub fn of<'a>(fields: &Fields<'a>) -> Reader<'a> {
                    Reader::of(fields)
                }

                $crate::keys!(@setters pub fn { $($keys)* });
            }

            #[allow(dead_code)]
            impl Reader<'_> {
                /// Refuses the keys that are only for other kinds of this table.
                pub fn check_only(&self, kind: &str) -> Result<(), FileError> {
                    self.0.check_kind($Spec::INFO.groups, kind)
                }
            }

            impl Spec for $Spec {
                const INFO: TableInfo = TableInfo {
                    name: concat!(module_path!(), "::", stringify!($Spec)),
                    groups: &[Reader::KEYS, $($(<$Group>::KEYS),+)?],
                };

                fn table_mut(&mut self) -> &mut $crate::file::Table {
                    &mut self.0
                }
            }

            impl Kind for $Spec {
                type Read<'a> = Reader<'a>;
                const FORM: Form = Form::Table(|| $Spec::INFO);

                fn read<'a>(value: &$crate::file::Value<'a>, _: Bounds) -> Result<Reader<'a>, FileError> {
                    $Spec::read(value.table()?)
                }
            }

            impl Fits<$Spec> for $Spec {
                fn literal(self) -> Literal {
                    Literal::Table(self.0)
                }
            }

            impl ::std::fmt::Display for $Spec {
                fn fmt(&self, f: &mut ::std::fmt::Formatter) -> ::std::fmt::Result {
                    ::std::fmt::Display::fmt(&self.0, f)
                }
            }
        };
    };

    ($(#[$meta:meta])* $vis:vis trait $Keys:ident for $($Spec:ident)|+, read by $Reader:ident { $($keys:tt)* }) => {
        $(#[$meta])*
        #[allow(clippy::wrong_self_convention)]
        $vis trait $Keys: $crate::file::Spec {
            $crate::keys!(@setters fn { $($keys)* });
        }

        $(impl $Keys for $Spec {})+

        $crate::keys!(@reader pub(crate) $Reader { $($keys)* });
    };

    (@setters $vis:vis fn {$(
        $(#[doc = $help:literal])+
        $(#[only($($only:ident),+)])?
        $name:ident $([$entry:ident])? $(as $key:literal)? : $Kind:ty $([$($bounds:tt)+])? $(= $default:expr)?,
    )*}) => {$(
        $(#[doc = $help])+
        $vis fn $name<Way>(mut self, $($entry: &str,)? value: impl $crate::file::Fits<$Kind, Way>) -> Self {
            let (key, entry) = ([$($key,)? stringify!($name)][0], [$(Some($entry),)? None][0]);
            $crate::file::Spec::table_mut(&mut self).set(key, entry, value.literal());
            self
        }
    )*};

    (@reader $vis:vis $Reader:ident {$(
        $(#[doc = $help:literal])+
        $(#[only($($only:ident),+)])?
        $name:ident $([$entry:ident])? $(as $key:literal)? : $Kind:ty $([$($bounds:tt)+])? $(= $default:expr)?,
    )*}) => {
        /// Reads the keys from a file.
        #[derive(Clone)]
        $vis struct $Reader<'a>($crate::file::Fields<'a>);

        #[allow(dead_code)]
        impl<'a> $Reader<'a> {
            /// The declarations.
            pub const KEYS: &'static [$crate::file::KeyInfo] = &[$(
                $crate::file::KeyInfo {
                    name: [$($key,)? stringify!($name)][0],
                    help: concat!($($help),+),
                    form: <$Kind as $crate::file::Kind>::FORM,
                    has_entries: !concat!($(stringify!($entry))?).is_empty(),
                    bounds: $crate::keys!(@bounds $($($bounds)+)?),
                    default: $crate::keys!(@default $Kind $(, $default)?),
                    only: &[$($(stringify!($only)),+)?],
                }
                .trimmed()
            ),*];

            /// Reads them from a table, which may have other keys too.
            pub fn of(fields: &$crate::file::Fields<'a>) -> Self {
                $Reader(fields.clone())
            }

            $(
                $(#[doc = $help])+
                #[inline]
                pub fn $name(&self) -> $crate::file::Key<'_, 'a, $Kind> {
                    let default = None $(.or(Some($crate::file::IsDefault::<$Kind>::value($default, self.0.tick_rate()))))?;
                    let bounds = $crate::keys!(@bounds $($($bounds)+)?);
                    $crate::file::Key::new(&self.0, [$($key,)? stringify!($name)][0], bounds, default)
                }
            )*
        }

        impl<'a> ::std::ops::Deref for $Reader<'a> {
            type Target = $crate::file::Fields<'a>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };

    (@default $Kind:ty) => { None };
    (@default $Kind:ty, $default:expr) => { Some(|| $crate::file::Fits::<$Kind, _>::literal($default)) };

    (@bounds) => { $crate::file::Bounds::None };
    (@bounds $min:literal, $max:literal) => {
        $crate::file::Bounds::Between($crate::keys!(@number $min), $crate::keys!(@number $max))
    };
    (@bounds $min:literal, $max:expr) => { $crate::file::Bounds::Between($crate::keys!(@number $min), $max) };
    (@bounds $min:expr, $max:expr) => { $crate::file::Bounds::Between($min, $max) };
    (@bounds $limit:expr) => { $crate::file::Bounds::Limit(&$limit) };
    (@number $number:literal) => { const { $crate::file::kinds::Number::literal(stringify!($number)) } };
}

/// Declares an enum whose variants a file names by fixed words, in any letter case. The enum is then a
/// [kind](crate::file::kinds) of key. The text after its name is what an error calls it.
///
/// ```
/// ninepin_worlds::words! {
///     /// Which way a magnet acts.
///     pub enum Pole as "pole" { North = "north", South = "south" }
/// }
/// assert_eq!(Pole::South.word(), "south");
/// ```
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis enum $Enum:ident as $what:literal { $($Variant:ident = $word:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $(#[$meta])*
        $vis enum $Enum {
            $(#[doc = concat!("`", $word, "`")] $Variant),+
        }

        $crate::words!(for $Enum as $what { $($Variant = $word),+ });

        #[allow(dead_code)]
        impl $Enum {
            /// Its word.
            pub fn word(self) -> &'static str {
                [$($word),+][self as usize]
            }
        }
    };

    (for $Enum:ident as $what:literal { $($Variant:ident = $word:literal),+ $(,)? }) => {
        impl $crate::file::Kind for $Enum {
            type Read<'a> = $Enum;
            const FORM: $crate::file::Form = $crate::file::Form::Words(&[$($word),+]);

            fn read(value: &$crate::file::Value, _: $crate::file::Bounds) -> Result<$Enum, $crate::file::FileError> {
                value.word($what, [$(($word, $Enum::$Variant)),+])
            }
        }

        impl $crate::file::Fits<$Enum> for $Enum {
            fn literal(self) -> $crate::file::Literal {
                $crate::file::Literal::Text(match self { $($Enum::$Variant => $word),+ }.into())
            }
        }

        impl $crate::file::IsDefault<$Enum> for $Enum {
            fn value<'a>(self, _: $crate::file::TickRate) -> <$Enum as $crate::file::Kind>::Read<'a> {
                self
            }
        }
    };
}
