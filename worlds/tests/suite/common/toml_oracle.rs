//! Reading a text both as a world file is read and with the `toml` crate.

use ninepin_worlds::Match;
use ninepin_worlds::file::{Fields, FileError, Unit, Value};
use ninepin_worlds::{Game, Scene};
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

/// A game whose state is its own table, written out.
#[derive(Clone, Serialize, Deserialize)]
struct Echo(String);

impl Game for Echo {
    type Input = ();
    type Event = ();
    const ID: &'static str = "echo";
    const REVISION: u32 = 1;

    fn start(_: &mut Scene, table: &Fields) -> Result<Echo, FileError> {
        Ok(Echo(our_table(table)))
    }
}

fn our_table(table: &Fields) -> String {
    let entry = |key| format!("{key:?} = {}, ", ours(&table.get(key).unwrap()));
    format!("{{{}}}", String::from_iter(table.keys().map(entry)))
}

fn ours(value: &Value) -> String {
    let list = value
        .list()
        .map(|items| format!("[{}]", Vec::from_iter(items.map(|it| ours(&it))).join(", ")));
    list.or_else(|_| value.table().map(|table| our_table(&table)))
        .or_else(|_| value.text().map(|text| format!("{text:?}")))
        .or_else(|_| value.flag().map(|flag| flag.to_string()))
        .unwrap_or_else(|_| number(value.number(Unit::Plain).ok().map(|it| it.to_f64())))
}

fn their_table(table: &DeTable) -> String {
    let mut entries =
        Vec::from_iter(table.iter().map(|(key, value)| (key.get_ref(), value.get_ref())));
    entries.sort_by_key(|entry| entry.0);
    let entry = |(key, value)| format!("{key:?} = {}, ", theirs(value));
    format!("{{{}}}", String::from_iter(entries.into_iter().map(entry)))
}

fn theirs(value: &DeValue) -> String {
    match value {
        DeValue::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|it| theirs(it.get_ref()))).join(", "))
        }
        DeValue::Table(table) => their_table(table),
        DeValue::String(text) => format!("{text:?}"),
        DeValue::Boolean(flag) => flag.to_string(),
        DeValue::Integer(it) => {
            number(i32::from_str_radix(it.as_str(), it.radix()).ok().map(f64::from))
        }
        DeValue::Float(it) => number(it.as_str().parse().ok()),
        DeValue::Datetime(_) => number(None),
    }
}

/// In steps that both fixed point and floats can tell, and whose edges few decimals lie on.
fn number(value: Option<f64>) -> String {
    let step =
        value.filter(|it| it.abs() < 1e6 + 0.123).map(|it| (it * 64.0 + 0.314_159).floor() as i64);
    format!("{step:?}")
}

/// The text is the inside of a `[game]` table, so its own headers begin with `game.`. Both must refuse it, or both read
/// the same.
pub fn compare(text: &str) {
    let text = format!("[game]\n{text}").replace("\r\n", "\n").replace('\r', "\n");
    let ours = Match::<Echo>::load(&text);
    match DeTable::parse(&text) {
        // Names are normalized here, and other tables are the engine's to read.
        Ok(file)
            if file.get_ref().len() > 1
                || !text.is_ascii()
                || text.to_lowercase().contains("\\u") => {}
        Ok(file) => {
            let game = file.get_ref().get("game").unwrap().get_ref();
            assert_eq!(ours.map(|it| it.game().0.clone()), Ok(theirs(game)), "{text}");
        }
        // No key takes a date, so dates are not checked.
        Err(error) if ["date", "time", "recurs"].iter().any(|it| error.message().contains(it)) => {}
        Err(error) => assert!(ours.is_err(), "{text}\n{error}"),
    }
}
