//! Heights from a grey PNG. Its top row is the first, and its left column.

use crate::Error;
use ninepin_worlds::Asset;

const MAX_SIDE: u32 = 4_097;

pub(crate) fn read(bytes: &[u8]) -> Result<Asset, Error> {
    let invalid = |error| Error::new(format!("it is not a valid PNG: {error}"));
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(invalid)?;
    let (columns, rows) = reader.info().size();
    if columns.max(rows) > MAX_SIDE {
        return Err(Error::new(format!(
            "{columns} × {rows} is past the limit on a heightfield, 4,097 × 4,097"
        )));
    }
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels).map_err(invalid)?;
    let (channels, size) =
        (frame.color_type.samples(), if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 });
    let sample = |pixel: &[u8]| {
        let is_grey = channels < 3 || pixel[..2 * size] == pixel[size..3 * size];
        // One byte is doubled, so that white is the top of the range at either depth.
        is_grey.then(|| u16::from_be_bytes([pixel[0], pixel[size - 1]]))
    };
    let samples = pixels[..frame.buffer_size()]
        .chunks_exact(channels * size)
        .map(sample)
        .collect::<Option<_>>();
    let samples = samples.ok_or(Error::new("it is in colour, and heights must be grey"))?;
    Ok(Asset::Heights { columns: frame.width, samples })
}
