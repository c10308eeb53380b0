//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The library asserts on strides and counts that the extensions forbid, so they are checked here.
//! Its filters use only float operations that IEEE 754 rounds exactly, as long as its `simd`
//! feature is off.

use super::json::Meshopt;
use optimesh::{indexcodec, vertexcodec, vertexfilter};

/// At best, one control byte stands for a block of 256 vertices of four bytes each.
const BEST_RATIO: u64 = 1_024;

/// An error ends a sentence that begins with the data's name.
pub(super) fn decode(packing: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, String> {
    if packing.count.wide() * packing.byte_stride.wide() > packed.len() as u64 * BEST_RATIO {
        return Err("is too short for its count".into());
    }
    let count = packing.count.get();
    let stride = packing.byte_stride.get();
    let filter = packing.filter.as_deref().unwrap_or("NONE");
    let decode_indices = match (packing.mode.as_str(), stride, filter) {
        ("ATTRIBUTES", 4..=256, _) if stride.is_multiple_of(4) => {
            let mut bytes = vec![0; count * stride];
            vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, packed)
                .map_err(damaged)?;
            unfilter(&mut bytes, filter, stride)?;
            return Ok(bytes);
        }
        ("TRIANGLES", 2 | 4, "NONE") if count.is_multiple_of(3) => indexcodec::decode_index_buffer,
        ("INDICES", 2 | 4, "NONE") => indexcodec::decode_index_sequence,
        (mode, ..) => {
            return Err(format!(
                "cannot have mode {mode:?} with filter {filter:?}, count {count} and stride {stride}"
            ));
        }
    };
    let mut indices = vec![0_u32; count];
    decode_indices(&mut indices, packed).map_err(damaged)?;
    Ok(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn damaged(_: impl Sized) -> String {
    "is damaged, or of a later version".into()
}

fn unfilter(bytes: &mut [u8], filter: &str, stride: usize) -> Result<(), String> {
    // The filters work on numbers in the machine's byte order.
    macro_rules! apply {
        ($filter:ident, $number:ty) => {{
            let (words, _) = bytes.as_chunks_mut();
            let mut numbers = Vec::from_iter(words.iter().copied().map(<$number>::from_le_bytes));
            vertexfilter::$filter(&mut numbers);
            words.iter_mut().zip(numbers).for_each(|(word, number)| *word = number.to_le_bytes());
        }};
    }
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => apply!(decode_filter_oct8, i8),
        ("OCTAHEDRAL", 8) => apply!(decode_filter_oct16, i16),
        ("QUATERNION", 8) => apply!(decode_filter_quat, i16),
        ("EXPONENTIAL", _) => apply!(decode_filter_exp, u32),
        ("COLOR", 4) => apply!(decode_filter_color8, u8),
        ("COLOR", 8) => apply!(decode_filter_color16, u16),
        _ => return Err(format!("cannot have filter {filter:?} with stride {stride}")),
    }
    Ok(())
}
