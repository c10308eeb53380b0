//! What is wrong with a file, and where.

use std::fmt;

/// How many characters of a user's text an error repeats.
const CLIP: usize = 60;

/// A fault in a file. It prints as its line and column, its cause, the line itself and any advice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    cause: String,
    help: Option<String>,
    offset: Option<usize>,
    place: Option<Place>,
    /// A copy could mend it, by adding a key or by its scale, so it is no fault in a design.
    mendable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    line: usize,
    column: usize,
    excerpt: String,
}

impl FileError {
    /// A fault in the file as a whole. [`super::Value::error`] makes one with a place.
    pub fn new(cause: impl fmt::Display) -> FileError {
        let cause = printable(&cause.to_string());
        FileError(Box::new(Details {
            cause,
            help: None,
            offset: None,
            place: None,
            mendable: false,
        }))
    }

    pub(crate) fn at(offset: usize, cause: impl fmt::Display) -> FileError {
        let mut error = FileError::new(cause);
        error.0.offset = Some(offset);
        error
    }

    /// The same fault, with advice on mending it.
    pub fn with_help(mut self, help: impl fmt::Display) -> FileError {
        self.0.help = Some(printable(&help.to_string()));
        self
    }

    /// The same fault, with the choice that is most like `word`.
    pub(crate) fn suggest<'a>(
        self,
        word: &str,
        choices: impl IntoIterator<Item = &'a str>,
    ) -> FileError {
        self.suggest_among(word, &mut choices.into_iter())
    }

    fn suggest_among(self, word: &str, choices: &mut dyn Iterator<Item = &str>) -> FileError {
        let choices = Vec::from_iter(choices);
        let Some(best) = nearest(word, choices.iter().copied()) else { return self };
        let mut help = format!("did you mean {}?", quoted(best));
        if (2..=32).contains(&choices.len()) {
            let all = Vec::from_iter(choices.iter().map(|choice| clipped(choice)));
            help += &format!(" The choices are: {}", all.join(", "));
        }
        self.with_help(help)
    }

    pub(super) fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// Marks a fault that a copy could mend, by adding a key or by its scale. It is then no fault in a design.
    pub fn mendable(mut self) -> FileError {
        self.0.mendable = true;
        self
    }

    pub(crate) fn is_mendable(&self) -> bool {
        self.0.mendable
    }

    /// Turns the offset into a line and a column of `text`.
    pub(crate) fn placed_in(mut self, text: &str) -> FileError {
        if let Some(offset) = self.0.offset.take() {
            let (before, after) = text.split_at(text.floor_char_boundary(offset));
            let head = before.rsplit('\n').next().unwrap_or_default();
            let tail = after.split('\n').next().unwrap_or_default();
            let near = &head[head.floor_char_boundary(head.len().saturating_sub(CLIP))..];
            let cut = if near.len() < head.len() { "…" } else { "" };
            self.0.place = Some(Place {
                line: before.matches('\n').count() + 1,
                column: head.chars().count() + 1,
                excerpt: printable(format!("{cut}{near}{}", clipped(tail)).trim()),
            });
        }
        self
    }

    /// The line, counted from 1, unless the fault is in the file as a whole.
    pub fn line(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.line)
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// Advice, such as the nearest valid key.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0.place {
            Some(Place { line, column, excerpt }) => {
                write!(f, "line {line}, column {column}: {}\n  {line} | {excerpt}", self.cause())?;
            }
            None => f.write_str(self.cause())?,
        }
        self.help().map_or(Ok(()), |help| write!(f, "\n  help: {help}"))
    }
}

impl std::error::Error for FileError {}

/// The choice that takes the fewest edits to reach from `word`, for its length.
fn nearest<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = clipped(word).to_lowercase();
    choices.take(100_000).min_by_key(|choice| {
        let choice = clipped(choice).to_lowercase();
        strsim::osa_distance(&word, &choice) * 1000 / word.len().max(choice.len()).max(1)
    })
}

/// A user's word as it stands in a message.
pub(crate) fn quoted(word: &str) -> String {
    format!("`{}`", printable(&clipped(word)))
}

fn clipped(text: &str) -> String {
    match text.char_indices().nth(CLIP) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Spells out control characters, so that a file cannot drive the terminal that shows its fault.
fn printable(text: &str) -> String {
    let spelled = |c: char| match c {
        '\t' => " ".to_owned(),
        c if c.is_control() => c.escape_default().to_string(),
        c => c.to_string(),
    };
    text.chars().map(spelled).collect()
}
