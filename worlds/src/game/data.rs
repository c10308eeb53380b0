//! A game's own data on parts. Each type of it is a rule of its own, so it has its name in a state's fields and in a trace.

use crate::file::{Bounds, FileError, Form, KeyInfo, Value};
use crate::rule::{Change, Data, Rule, Traced};
use crate::scene::{Error, Part, PartId, PartKey, Reader, RuleList, Scene};
use ninepin_fixed::state::PagedMap;
use serde::{Deserialize, Serialize};

/// Reads a value of a world file.
pub type ReadData<T> = fn(&Value) -> Result<T, FileError>;

/// A type that a game keeps on parts. A part has at most one value of it, which is state, and goes when the part does.
/// Add the type to the game's rules with [`RuleList::with_data`].
#[doc(alias("component", "user_data"))]
pub trait PartData: Data {
    /// Its name in a trace and in the path of a desync.
    const NAME: &'static str;
    /// With this, its name is also a key of a part or a design, and this reads that key's value.
    const READ: Option<ReadData<Self>> = None;
}

/// The rule that keeps one type of [`PartData`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct DataOf<T: PartData>(PagedMap<T, PartId>);

impl<T: PartData> Default for DataOf<T> {
    fn default() -> Self {
        DataOf(PagedMap::default())
    }
}

impl<T: PartData> Rule for DataOf<T> {
    type Role = T;
    type Effect = ();

    const NAME: &'static str = T::NAME;
    const PART_KEYS: &'static [KeyInfo] = match T::READ {
        Some(_) => &[KeyInfo {
            name: T::NAME,
            help: "The game's own data.",
            form: Form::Any,
            has_entries: false,
            bounds: Bounds::None,
            default: None,
            only: &[],
        }],
        None => &[],
    };

    fn read_role(_: &Scene, reader: &mut Reader) -> Result<Option<T>, FileError> {
        T::READ.zip(reader.fields.get(T::NAME)).map(|(read, value)| read(&value)).transpose()
    }

    fn give(scene: &mut Scene, part: PartId, role: &T) -> Result<(), Error> {
        scene.set_data(part, role.clone())
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if change == Change::Removing && scene.rule::<Self>().0.get(part.0).is_some() {
            scene.rule_mut::<Self>().0.remove(part.0);
        }
    }

    fn trace_part(part: &Part) -> Option<(&'static str, Traced)> {
        Some((T::NAME, Traced::of(part.data::<T>()?.clone())))
    }
}

impl RuleList {
    /// The same list, with which parts can have data of one more type.
    pub const fn with_data<T: PartData>(self) -> RuleList {
        self.with::<DataOf<T>>()
    }
}

impl<'s> Part<'s> {
    /// Its data of one type, if it has any.
    pub fn data<T: PartData>(&self) -> Option<&'s T> {
        self.scene.rule::<DataOf<T>>().0.get(self.id().0)
    }
}

impl Scene {
    /// Gives a part some data, in place of any that it has of that type.
    pub fn set_data<T: PartData>(&mut self, part: impl PartKey, data: T) -> Result<(), Error> {
        let id = self.part(part)?.id();
        self.require::<DataOf<T>>()
            .map_err(|_| Error::NotListed { name: T::NAME, call: "with_data" })?;
        self.rule_mut::<DataOf<T>>().0.insert(id.0, data);
        Ok(())
    }

    /// A part's data of one type. It is an error if it has none.
    pub fn data<T: PartData>(&self, part: impl PartKey) -> Result<&T, Error> {
        let part = self.part(part)?;
        part.data().ok_or_else(|| Error::NoData { part: part.name().into(), name: T::NAME })
    }

    /// The same, to change.
    pub fn data_mut<T: PartData>(&mut self, part: impl PartKey) -> Result<&mut T, Error> {
        let id = self.part(part)?.id();
        self.data::<T>(id)?;
        Ok(self.rule_mut::<DataOf<T>>().0.get_mut(id.0).expect("it was just read"))
    }

    /// Takes a part's data of one type from it, if it has any.
    pub fn remove_data<T: PartData>(&mut self, part: impl PartKey) -> Result<Option<T>, Error> {
        let part = self.part(part)?;
        let (id, has_any) = (part.id(), part.data::<T>().is_some());
        Ok(has_any.then(|| self.rule_mut::<DataOf<T>>().0.remove(id.0)).flatten())
    }

    /// Each part that has data of one type, with that, in id order. It costs nothing for the other parts.
    pub fn parts_with<T: PartData>(&self) -> impl Iterator<Item = (Part<'_>, &T)> {
        let all = self.rule::<DataOf<T>>().0.iter();
        all.filter_map(|(id, data)| Some((self.part(PartId(id)).ok()?, data)))
    }
}
