//! From a file's bytes to its tables.

use super::parse::parse;
use super::tree::NodeId;
use super::{Fields, FileError};
use std::borrow::Cow;

/// The most bytes in a world file or an inputs file.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// A file's text with `\n` line ends, from UTF-8, or from UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, FileError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(FileError::new("the file is past the limit on a file's size, 64 MiB"));
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let fault = FileError::at(offset, format!("this is not {} text", encoding.name()));
        return Err(fault.with_help("save the file as UTF-8").placed_in(&text));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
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
        parse(&text)
            .map_err(|error| with_advice(error, &text))
            .and_then(|tree| read(&Fields::new(&tree, NodeId::ROOT, "the file")))
            .map_err(|error| error.placed_in(&text))
    }
}

/// Word processors put in characters that look like TOML's own.
fn with_advice(error: FileError, text: &str) -> FileError {
    let offset = text.floor_char_boundary(error.offset().unwrap_or_default());
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let advice = text[start..].chars().take_while(|&c| c != '\n').find_map(|c| match c {
        '“' | '”' | '‘' | '’' => {
            Some("the line has a curly quote; type a straight one, \"")
        }
        '−' | '–' => Some("the line has a dash in place of a minus sign; type -"),
        '\u{a0}' | '\u{202f}' | '\u{200b}' => {
            Some("the line has a special space; type a plain one")
        }
        '\0' => Some("the line has a zero byte, as UTF-16 has; save the file as UTF-8"),
        _ => None,
    });
    advice.into_iter().fold(error, FileError::with_help)
}

/// The newest format of world files and inputs files.
const FORMAT: u32 = 1;

pub(crate) fn check_format(file: &Fields) -> Result<(), FileError> {
    let check = |format: &super::Value| match format.count(1_000_000)? {
        FORMAT => Ok(()),
        other => Err(format.error(format!("this build reads format {FORMAT}, not {other}"))),
    };
    file.or("format", (), check)
}
