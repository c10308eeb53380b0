//! The bytes of buffers and buffer views. Each is loaded or decompressed once, when it is needed.

use super::json::{Root, Whole};
use super::{invalid, meshopt};
use crate::Error;
use crate::model::Budget;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Deref, Range};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

/// A part of some shared bytes.
#[derive(Clone)]
pub(super) struct Bytes<'a> {
    whole: Rc<Cow<'a, [u8]>>,
    range: Range<usize>,
}

impl<'a> Bytes<'a> {
    pub fn new(bytes: impl Into<Cow<'a, [u8]>>) -> Bytes<'a> {
        let whole = Rc::new(bytes.into());
        Bytes { range: 0..whole.len(), whole }
    }

    pub fn part(&self, offset: u64, length: u64) -> Option<Bytes<'a>> {
        let end = offset.checked_add(length).filter(|&end| end <= self.len() as u64)?;
        let range = self.range.start + offset as usize..self.range.start + end as usize;
        Some(Bytes { whole: self.whole.clone(), range })
    }
}

impl Deref for Bytes<'_> {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

pub(super) struct Buffers<'a> {
    root: &'a Root<'a>,
    binary_chunk: Option<&'a [u8]>,
    beside: crate::Reader<'a>,
    files: BTreeMap<PathBuf, Bytes<'a>>,
    buffers: BTreeMap<Whole, Bytes<'a>>,
    views: BTreeMap<Whole, Bytes<'a>>,
    file_bytes: Budget,
    pub decoded_bytes: Budget,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, binary_chunk: Option<&'a [u8]>, beside: crate::Reader<'a>) -> Self {
        Buffers {
            root,
            binary_chunk,
            beside,
            files: BTreeMap::new(),
            buffers: BTreeMap::new(),
            views: BTreeMap::new(),
            file_bytes: Budget::new(1 << 30, "a model's buffer files, 1 GiB in all"),
            decoded_bytes: Budget::new(512 << 20, "a model's decompressed data, 512 MiB"),
        }
    }

    pub fn view(&mut self, index: Whole) -> Result<Bytes<'a>, Error> {
        if let Some(bytes) = self.views.get(&index) {
            return Ok(bytes.clone());
        }
        let view = self.root.buffer_views.get(index)?;
        let overrun = || invalid(format!("buffer view {index} runs past its buffer"));
        let extensions = view.extensions.as_ref();
        // A compressed view's own buffer is a fallback, which may have no data.
        let bytes = match extensions
            .and_then(|it| it.khr_meshopt.as_ref().or(it.ext_meshopt.as_ref()))
        {
            Some(packing) => {
                let buffer = self.buffer(packing.buffer)?;
                let packed = buffer.part(packing.byte_offset.wide(), packing.byte_length.wide());
                let packed = packed.ok_or_else(overrun)?;
                self.decoded_bytes.spend(packing.count.wide() * packing.byte_stride.wide())?;
                let decoded = meshopt::decode(packing, &packed).map_err(|why| {
                    invalid(format!("the Meshopt data of buffer view {index} {why}"))
                })?;
                Bytes::new(decoded)
            }
            None => {
                let buffer = self.buffer(view.buffer)?;
                buffer.part(view.byte_offset.wide(), view.byte_length.wide()).ok_or_else(overrun)?
            }
        };
        self.views.insert(index, bytes.clone());
        Ok(bytes)
    }

    fn buffer(&mut self, index: Whole) -> Result<Bytes<'a>, Error> {
        if let Some(bytes) = self.buffers.get(&index) {
            return Ok(bytes.clone());
        }
        let bytes = match (&self.root.buffers.get(index)?.uri, self.binary_chunk) {
            (Some(uri), _) => self.load(uri)?,
            (None, Some(chunk)) if index == Whole(0) => Bytes::new(chunk),
            (None, _) => return Err(invalid(format!("buffer {index} has no data"))),
        };
        self.buffers.insert(index, bytes.clone());
        Ok(bytes)
    }

    fn load(&mut self, uri: &str) -> Result<Bytes<'a>, Error> {
        // A scheme ends at a colon that comes before any slash.
        match uri.split_once(':').filter(|(scheme, _)| !scheme.contains(['/', '\\'])) {
            None => self.file(&percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")),
            Some((scheme, data)) if scheme.eq_ignore_ascii_case("data") => embedded(data),
            Some(_) => Err(Error::new(format!(
                "its buffer {uri:?} is a URL; keep the file with the model, and give its relative path"
            ))),
        }
    }

    fn file(&mut self, name: &str) -> Result<Bytes<'a>, Error> {
        let path = Path::new(name);
        let key = PathBuf::from_iter(path.components().filter(|&part| part != Component::CurDir));
        if let Some(bytes) = self.files.get(&key) {
            return Ok(bytes.clone());
        }
        let bytes = (self.beside)(path)
            .map_err(|error| Error::new(format!("its buffer {name:?}: {error}")))?;
        self.file_bytes.spend(bytes.len() as u64)?;
        Ok(self.files.entry(key).or_insert(Bytes::new(bytes)).clone())
    }
}

/// The bytes of a data URI, from what follows its scheme.
fn embedded<'a>(data: &str) -> Result<Bytes<'a>, Error> {
    let (_, base64) =
        data.split_once(";base64,").ok_or_else(|| invalid("a data URI is not in base 64"))?;
    let bytes = data_encoding::BASE64_NOPAD.decode(base64.trim_end_matches('=').as_bytes());
    bytes.map(Bytes::new).map_err(|why| invalid(format!("a data URI is damaged: {why}")))
}
