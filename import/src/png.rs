//! Heights from a grey PNG. Its top row is the first, and its left column.

use crate::Error;
use ninepin_worlds::Asset;
use png::{BitDepth, ColorType, Transformations};
use std::io::Cursor;

const MAX_SIDE: u32 = 4_097;

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

pub(crate) fn read(bytes: &[u8]) -> Result<Asset, Error> {
    let mut reader = open(bytes, Transformations::EXPAND)?;
    let (columns, rows) = reader.info().size();
    if columns.max(rows) > MAX_SIDE {
        return Err(Error::new(format!(
            "{columns} × {rows} is past the limit on a heightfield, 4,097 × 4,097"
        )));
    }
    if reader.info().color_type == ColorType::Indexed {
        check_palette(open(bytes, Transformations::IDENTITY)?)?;
    }
    let (pixels, frame) = decode(&mut reader)?;
    let channels = frame.color_type.samples();
    let size = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let has_colour = matches!(frame.color_type, ColorType::Rgb | ColorType::Rgba);
    let height = |pixel: &[u8]| {
        // One byte is doubled, so that white is the top of the range at either depth.
        let channel = |k: usize| u16::from_be_bytes([pixel[k * size], pixel[k * size + size - 1]]);
        if has_colour && (channel(0) != channel(1) || channel(0) != channel(2)) {
            return Err(Error::new("it is in colour, and heights must be grey"));
        }
        Ok(channel(0))
    };
    let samples = pixels.chunks_exact(channels * size).map(height).collect::<Result<_, _>>()?;
    Ok(Asset::Heights { columns: frame.width, samples })
}

fn invalid(why: impl std::fmt::Display) -> Error {
    Error::new(format!("it is not a valid PNG: {why}"))
}

fn open(bytes: &[u8], transformations: Transformations) -> Result<Reader<'_>, Error> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(transformations);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.read_info().map_err(invalid)
}

fn decode(reader: &mut Reader) -> Result<(Vec<u8>, png::OutputInfo), Error> {
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels).map_err(invalid)?;
    pixels.truncate(frame.buffer_size());
    Ok((pixels, frame))
}

/// The decoder makes a pixel black if it is past the end of the palette, which would be a pit.
fn check_palette(mut reader: Reader) -> Result<(), Error> {
    let palette_bytes = reader.info().palette.as_ref().map_or(0, |palette| palette.len());
    if !palette_bytes.is_multiple_of(3) || palette_bytes > 3 * 256 {
        return Err(invalid("its palette is not a list of up to 256 colours"));
    }
    let (pixels, frame) = decode(&mut reader)?;
    let depth = frame.bit_depth as usize;
    for row in pixels.chunks_exact(frame.line_size) {
        // A byte holds its pixels from the highest bit down.
        let index = |bit: usize| (row[bit / 8] << (bit % 8)) >> (8 - depth);
        let greatest = (0..frame.width as usize).map(|column| index(column * depth)).max();
        if greatest.is_some_and(|index| usize::from(index) >= palette_bytes / 3) {
            return Err(invalid("a pixel is past the end of its palette"));
        }
    }
    Ok(())
}
