//! Accessors: typed arrays in buffer views. They are read in place, so a large count takes no memory.

use super::buffers::{Buffers, Bytes};
use super::invalid;
use super::json::{Root, Sparse, Whole};
use super::transform::Number;
use crate::Error;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The type of an accessor's elements.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub name: &'static str,
    /// How many components an element has.
    pub width: usize,
}

impl Kind {
    pub const SCALAR: Kind = Kind { name: "SCALAR", width: 1 };
    pub const VEC3: Kind = Kind { name: "VEC3", width: 3 };
    pub const VEC4: Kind = Kind { name: "VEC4", width: 4 };
    pub const MAT4: Kind = Kind { name: "MAT4", width: 16 };
}

#[derive(Clone, Copy)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(code: Whole) -> Result<Component, Error> {
        match code.0 {
            5120 => Ok(Component::I8),
            5121 => Ok(Component::U8),
            5122 => Ok(Component::I16),
            5123 => Ok(Component::U16),
            5125 => Ok(Component::U32),
            5126 => Ok(Component::F32),
            _ => Err(invalid(format!("{code} is not a component type"))),
        }
    }

    fn bytes(self) -> usize {
        match self {
            Component::I8 | Component::U8 => 1,
            Component::I16 | Component::U16 => 2,
            Component::U32 | Component::F32 => 4,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub component: Component,
    pub is_normalized: bool,
    pub width: usize,
}

impl Format {
    pub fn element_bytes(self) -> usize {
        self.width * self.component.bytes()
    }
}

pub(super) struct Array<'a> {
    format: Format,
    pub count: usize,
    /// With none, the elements are zero.
    bytes: Option<Bytes<'a>>,
    stride: usize,
    /// The rising indices of the elements that are replaced, and their values.
    sparse: Option<(Vec<u32>, Bytes<'a>)>,
}

impl<'a> Array<'a> {
    pub fn packed(format: Format, count: usize, bytes: Bytes<'a>) -> Array<'a> {
        Array { format, count, bytes: Some(bytes), stride: format.element_bytes(), sparse: None }
    }

    /// An element's components. `element` is below the count, and `N` is the width.
    pub fn numbers<const N: usize>(&self, element: usize) -> Result<[Number; N], Error> {
        let mut numbers = [Number::ZERO; N];
        for (number, bits) in numbers.iter_mut().zip(self.bits::<N>(element)) {
            let (whole, greatest) = match self.format.component {
                Component::F32 => {
                    *number = Number::from_f32(f32::from_bits(bits))?;
                    continue;
                }
                Component::I8 => ((bits as i8).into(), i8::MAX.into()),
                Component::U8 => (bits as i32, u8::MAX.into()),
                Component::I16 => ((bits as i16).into(), i16::MAX.into()),
                Component::U16 => (bits as i32, u16::MAX.into()),
                Component::U32 if self.format.is_normalized || bits > i32::MAX as u32 => {
                    return Err(invalid("a 32-bit integer is normalized, or is beyond ±2³¹"));
                }
                Component::U32 => (bits as i32, 1),
            };
            *number = Number::ratio(whole, if self.format.is_normalized { greatest } else { 1 });
        }
        Ok(numbers)
    }

    /// An element's components, as indices into another list.
    pub fn indices<const N: usize>(&self, element: usize) -> Result<[u32; N], Error> {
        match (self.format.component, self.format.is_normalized) {
            (Component::U8 | Component::U16 | Component::U32, false) => Ok(self.bits(element)),
            _ => Err(invalid("indices and joints must be unsigned integers")),
        }
    }

    fn bits<const N: usize>(&self, element: usize) -> [u32; N] {
        let replaced = self.sparse.as_ref().and_then(|(indices, values)| {
            let entry = indices.binary_search(&(element as u32)).ok()?;
            Some(&values[entry * self.format.element_bytes()..])
        });
        let stored = || Some(&self.bytes.as_ref()?[element * self.stride..]);
        let Some(bytes) = replaced.or_else(stored) else { return [0; N] };
        let size = self.format.component.bytes();
        std::array::from_fn(|k| {
            let little_endian = &bytes[k * size..][..size];
            little_endian.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
        })
    }
}

pub(super) struct Accessors<'a> {
    root: &'a Root<'a>,
    pub buffers: Buffers<'a>,
    opened: BTreeMap<Whole, Rc<Array<'a>>>,
}

impl<'a> Accessors<'a> {
    pub fn new(root: &'a Root, buffers: Buffers<'a>) -> Accessors<'a> {
        Accessors { root, buffers, opened: BTreeMap::new() }
    }

    pub fn get(&mut self, index: Whole, kind: Kind) -> Result<Rc<Array<'a>>, Error> {
        let accessor = self.root.accessors.get(index)?;
        if accessor.kind != kind.name {
            return Err(invalid(format!("accessor {index} must be of type {}", kind.name)));
        }
        if let Some(array) = self.opened.get(&index) {
            return Ok(array.clone());
        }
        let component = Component::of(accessor.component_type)?;
        let format = Format { component, is_normalized: accessor.normalized, width: kind.width };
        let size = format.element_bytes();
        let count = accessor.count;
        let mut array =
            Array { format, count: count.get(), bytes: None, stride: size, sparse: None };
        if let Some(view) = accessor.buffer_view {
            let stride = self.root.buffer_views.get(view)?.byte_stride;
            // Some exporters write a stride of 0 for packed elements, as glTF 1.0 did.
            array.stride = stride.map(Whole::get).filter(|&stride| stride > 0).unwrap_or(size);
            if array.stride < size {
                return Err(invalid(format!("accessor {index} is wider than its view's stride")));
            }
            // The last element needs no padding after it.
            let last = count.wide().checked_sub(1);
            let length = last.map_or(0, |last| last * array.stride as u64 + size as u64);
            array.bytes = Some(self.span(index, view, accessor.byte_offset, length)?);
        }
        if let Some(sparse) = &accessor.sparse {
            let indices = self.sparse_indices(index, sparse, count)?;
            let length = sparse.count.wide() * size as u64;
            let values =
                self.span(index, sparse.values.buffer_view, sparse.values.byte_offset, length)?;
            array.sparse = Some((indices, values));
        }
        Ok(self.opened.entry(index).or_insert(Rc::new(array)).clone())
    }

    fn sparse_indices(
        &mut self,
        accessor: Whole,
        sparse: &Sparse,
        element_count: Whole,
    ) -> Result<Vec<u32>, Error> {
        let component = Component::of(sparse.indices.component_type)?;
        let length = sparse.count.wide() * component.bytes() as u64;
        let bytes =
            self.span(accessor, sparse.indices.buffer_view, sparse.indices.byte_offset, length)?;
        self.buffers.decoded_bytes.spend(sparse.count.wide() * size_of::<u32>() as u64)?;
        let format = Format { component, is_normalized: false, width: 1 };
        let stored = Array::packed(format, sparse.count.get(), bytes);
        let mut indices = Vec::new();
        for entry in 0..stored.count {
            let [index] = stored.indices(entry)?;
            if index >= element_count.0 || indices.last().is_some_and(|&last| index <= last) {
                return Err(invalid(format!(
                    "the sparse indices of accessor {accessor} must rise, and be below its count"
                )));
            }
            indices.push(index);
        }
        Ok(indices)
    }

    fn span(
        &mut self,
        accessor: Whole,
        view: Whole,
        offset: Whole,
        length: u64,
    ) -> Result<Bytes<'a>, Error> {
        let span = self.buffers.view(view)?.part(offset.wide(), length);
        span.ok_or_else(|| invalid(format!("accessor {accessor} runs past its buffer view")))
    }
}
