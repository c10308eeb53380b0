//! The forms that a picture of heights takes.

use crate::files::{assert_refused, open};
use ninepin_worlds::Asset;
use png::{BitDepth, ColorType};

/// One row of four pixels.
pub fn picture(colour: ColorType, depth: BitDepth, palette: &[u8], pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

#[test]
fn white_is_the_top_of_the_range_at_a_low_depth_and_in_a_palette() {
    let thirds = Asset::Heights { columns: 4, samples: vec![0, 21_845, 43_690, 65_535] };
    let palette = [255, 170, 85, 0].map(|grey| [grey; 3]).concat();
    for bytes in [
        picture(ColorType::Grayscale, BitDepth::Two, &[], &[0b00_01_10_11]),
        picture(ColorType::Indexed, BitDepth::Two, &palette, &[0b11_10_01_00]),
    ] {
        assert_eq!(open("a.png", &bytes).unwrap(), thirds);
    }
}

#[test]
fn a_pixel_with_no_grey_of_its_own_is_refused() {
    let past_palette = picture(ColorType::Indexed, BitDepth::Two, &[9; 9], &[0b00_01_11_10]);
    assert_refused(open("a.png", &past_palette), "past the end of its palette");
}

#[test]
fn alpha_changes_no_height() {
    let with_alpha = |alpha| {
        picture(
            ColorType::GrayscaleAlpha,
            BitDepth::Eight,
            &[],
            &[9, 255, 9, 255, 9, alpha, 9, 255],
        )
    };
    assert_eq!(open("a.png", &with_alpha(0)).unwrap(), open("a.png", &with_alpha(255)).unwrap());
}
