//! From a file's bytes to its tables.

use super::{Fields, FileError};
use toml::de::DeTable;

/// The most bytes in a world file or an inputs file.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// A file's text as plain UTF-8 with `\n` line ends, from UTF-8 or UTF-16 with any line ends.
pub fn decode(bytes: &[u8]) -> Result<String, FileError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(FileError::new("the file is past the limit on a file's size, 64 MiB"));
    }
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => from_utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => from_utf16(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            FileError::at(error.utf8_error().valid_up_to(), "this is not UTF-8 text")
                .with_help("save the file as UTF-8")
                .placed_in(&String::from_utf8_lossy(bytes))
        })?,
    };
    let text = text.trim_start_matches('\u{feff}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, FileError> {
    let (pairs, rest) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>();
    text.ok().filter(|_| rest.is_empty()).ok_or_else(|| {
        FileError::new("this is neither UTF-8 nor UTF-16 text").with_help("save the file as UTF-8")
    })
}

/// A TOML file.
pub(crate) struct Document;

impl Document {
    /// Parses a file and hands its top table to `read`. An error comes back with its line.
    pub fn read<T>(
        bytes: &[u8],
        read: impl FnOnce(&Fields) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        let text = decode(bytes)?;
        let table = DeTable::parse(&text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let fault =
                FileError::at(offset, format!("this is not valid TOML: {}", error.message()));
            match stray_character(&text, offset) {
                Some(help) => fault.with_help(help),
                None => fault,
            }
        });
        table
            .and_then(|table| read(&Fields::new(table.get_ref(), "the file", 0)))
            .map_err(|error| error.placed_in(&text))
    }
}

/// Word processors put in characters that look like TOML's own.
fn stray_character(text: &str, offset: usize) -> Option<&'static str> {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1);
    text[start..].chars().take_while(|&c| c != '\n').find_map(|c| match c {
        '“' | '”' | '‘' | '’' => {
            Some("the line has a curly quote; type a straight one, \"")
        }
        '−' | '–' => Some("the line has a dash in place of a minus sign; type -"),
        '\u{a0}' | '\u{202f}' | '\u{200b}' => {
            Some("the line has a special space; type a plain one")
        }
        _ => None,
    })
}
