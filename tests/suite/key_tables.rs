//! The docs' tables of keys come from the keys' declarations. With `NINEPIN_REWRITE=1` this test writes them.
//!
//! A table follows a line such as `<!-- keys: BodySpec BeingSpec.whip -->`. A builder's name stands for its keys, and
//! with a key after it, for the group that has that key. Whatever no such line names is written under the key that holds
//! it, so no key can be left out.

use ninepin::RuleList;
use ninepin::file::{Bounds, Form, KeyInfo, Spec, TableInfo};
use ninepin::specs::{InputsSpec, WorldSpec};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// These tell a reader's code which keys go together, and are no words of a file.
const UNWRITTEN_KINDS: [&str; 9] = [
    "toward",
    "tuned",
    "leaders",
    "followers",
    "places",
    "arrivals",
    "worlds",
    "imported",
    "custom",
];

type Group = &'static [KeyInfo];

fn name_of(table: TableInfo) -> &'static str {
    table.name.rsplit("::").next().unwrap()
}

fn groups_of(table: TableInfo) -> Vec<Group> {
    RuleList::STANDARD.keys_for(table).into_iter().filter(|group| !group.is_empty()).collect()
}

/// A constant has no one address, so a group is known by its text.
fn id_of(group: Group) -> String {
    group.iter().flat_map(|key| [key.name, key.help]).collect()
}

/// The plain forms that a value may take, or that its items may.
fn leaves(form: &Form) -> Vec<Form> {
    match *form {
        Form::List(item, _) => leaves(item),
        Form::Or(first, second) => [leaves(first), leaves(second)].concat(),
        leaf => vec![leaf],
    }
}

/// A rotation is written alike everywhere, and the page on world files says how.
fn table_in(key: &KeyInfo) -> Option<TableInfo> {
    let table = |form| if let Form::Table(info) = form { Some(info()) } else { None };
    leaves(&key.form).into_iter().filter_map(table).find(|&it| name_of(it) != "TurnSpec")
}

fn gather(table: TableInfo, all: &mut BTreeMap<&'static str, TableInfo>) {
    if all.insert(name_of(table), table).is_none() {
        groups_of(table).into_iter().flatten().filter_map(table_in).for_each(|it| gather(it, all));
    }
}

fn listed<'a>(words: impl IntoIterator<Item = &'a &'a str>, last: &str) -> String {
    let mut words = Vec::from_iter(words.into_iter().map(|word| format!("`{word}`")));
    let end = words.pop().unwrap_or_default();
    if words.is_empty() { end } else { format!("{} {last} {end}", words.join(", ")) }
}

/// To four places, or six if it is small, and with no zeros at its end.
fn rounded(text: &str) -> String {
    let Ok(number) = text.parse::<f64>() else { return text.into() };
    let places = if number.abs() < 0.001 { 6 } else { 4 };
    format!("{number:.places$}").trim_end_matches('0').trim_end_matches('.').into()
}

fn unit_and_range(key: &KeyInfo) -> String {
    let unit = leaves(&key.form).into_iter().find_map(|form| match form {
        Form::Number(unit) if !unit.is_empty() => Some(unit),
        _ => None,
    });
    let range = match key.bounds {
        Bounds::Between(least, most) => {
            [least, most].map(|it| rounded(&it.to_f64().to_string())).join(" to ")
        }
        _ => String::new(),
    };
    format!("{range} {}", unit.unwrap_or_default()).trim().into()
}

struct Writer {
    tables: BTreeMap<&'static str, TableInfo>,
    /// The groups that some line names, each with its page and its heading.
    named: BTreeMap<String, (String, String)>,
    written: BTreeSet<String>,
    page: String,
    heading: String,
}

impl Writer {
    fn group_named(&self, word: &str) -> Option<Group> {
        let (table, key) = word.split_once('.').unwrap_or((word, ""));
        let table =
            *self.tables.get(table).unwrap_or_else(|| panic!("no table is built by {table}"));
        let group =
            groups_of(table).into_iter().find(|group| group.iter().any(|it| it.name == key));
        assert!(key.is_empty() || group.is_some(), "{word} is no key");
        group.or(table.groups.first().copied().filter(|group| !group.is_empty()))
    }

    fn write_group(&mut self, group: Group, prefix: &str, rows: &mut Vec<[String; 4]>) {
        self.written.insert(id_of(group));
        for key in group {
            let name =
                format!("{prefix}{}{}", key.name, if key.has_entries { ".NAME" } else { "" });
            let default = key.default.map(|it| it().to_string());
            let default = default.map_or_else(String::new, |it| format!("`{}`", rounded(&it)));
            let (place, mut meaning) =
                (rows.len(), key.help.split_whitespace().collect::<Vec<_>>().join(" "));
            rows.push([format!("`{name}`"), unit_and_range(key), default, String::new()]);
            let kinds = Vec::from_iter(key.only.iter().filter(|it| !UNWRITTEN_KINDS.contains(it)));
            if !kinds.is_empty() && !["stiffness", "damping"].contains(&key.name) {
                meaning += &format!(" It is for {}.", listed(kinds, "and"));
            }
            if let [Form::Words(words)] = leaves(&key.form)[..] {
                meaning += &format!(" The words are {}.", listed(words, "and"));
            }
            if let Some(table) = table_in(key) {
                meaning += &self.write_nested(table, &format!("{name}."), rows);
            }
            rows[place][3] = meaning;
        }
    }

    /// Writes a table's keys that have no other place. If they all have, it gives a sentence that says where.
    fn write_nested(
        &mut self,
        table: TableInfo,
        prefix: &str,
        rows: &mut Vec<[String; 4]>,
    ) -> String {
        let groups = groups_of(table);
        // A solid's own keys are only those that derive it.
        let main = groups[usize::from(name_of(table) == "SolidSpec")];
        let Some((page, heading)) = self.named.get(&id_of(main)).cloned() else {
            self.write_rest(table, prefix, rows);
            return String::new();
        };
        if (&page, &heading) == (&self.page, &self.heading) {
            return if groups.len() == 1 {
                format!(" As a table it has {}.", listed(main.iter().map(|key| &key.name), "and"))
            } else {
                String::new()
            };
        }
        let is_kept = |c: &char| c.is_alphanumeric() || "_- ".contains(*c);
        let anchor =
            String::from_iter(heading.chars().filter(is_kept)).to_lowercase().replace(' ', "-");
        format!(" See [{heading}]({}#{anchor}).", if page == self.page { "" } else { &page })
    }

    fn write_rest(&mut self, table: TableInfo, prefix: &str, rows: &mut Vec<[String; 4]>) {
        for group in groups_of(table) {
            if !self.named.contains_key(&id_of(group)) {
                self.write_group(group, prefix, rows);
            }
        }
    }

    fn write_table(&mut self, words: &str) -> String {
        let mut rows = Vec::new();
        for word in words.split_whitespace() {
            self.group_named(word)
                .into_iter()
                .for_each(|group| self.write_group(group, "", &mut rows));
            self.tables
                .get(word)
                .copied()
                .into_iter()
                .for_each(|table| self.write_rest(table, "", &mut rows));
        }
        let columns = Vec::from_iter((0..4).filter(|&k| rows.iter().any(|row| !row[k].is_empty())));
        let heads = [["Key", "Range and unit", "Default", "Meaning"], ["---"; 4]]
            .map(|row| row.map(String::from));
        let cell =
            |text: &str| if text.is_empty() { " |".to_owned() } else { format!(" {text} |") };
        let line = |row: &[String; 4]| {
            format!("|{}\n", String::from_iter(columns.iter().map(|&k| cell(&row[k]))))
        };
        heads.iter().chain(&rows).map(line).collect()
    }
}

fn marker(line: &str) -> Option<&str> {
    line.strip_prefix("<!-- keys: ")?.strip_suffix(" -->")
}

fn heading(line: &str) -> Option<String> {
    let text = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
    (!text.starts_with("Ok::")).then(|| text.into())
}

#[test]
fn the_docs_have_each_key_as_it_is_declared() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let names = folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let read = |name: String| {
        (name.clone(), std::fs::read_to_string(folder.join(name)).unwrap().replace('\r', ""))
    };
    let pages = BTreeMap::from_iter(names.filter(|name| name.ends_with(".md")).map(read));
    let (tables, named, written, page, title) = Default::default();
    let mut writer = Writer { tables, named, written, page, heading: title };
    [WorldSpec::INFO, InputsSpec::INFO]
        .into_iter()
        .for_each(|root| gather(root, &mut writer.tables));

    for (name, line) in
        pages.iter().flat_map(|(name, text)| text.lines().map(move |line| (name, line)))
    {
        writer.heading = heading(line).unwrap_or(writer.heading);
        for word in marker(line).unwrap_or_default().split_whitespace() {
            let place = (name.clone(), writer.heading.clone());
            let earlier =
                writer.group_named(word).and_then(|group| writer.named.insert(id_of(group), place));
            assert_eq!(earlier, None, "{word} is named twice");
        }
    }
    for (name, text) in &pages {
        let (mut lines, mut current) = (text.lines().peekable(), String::new());
        writer.page.clone_from(name);
        while let Some(line) = lines.next() {
            writer.heading = heading(line).unwrap_or(writer.heading);
            current += &format!("{line}\n");
            if let Some(words) = marker(line) {
                while lines.next_if(|line| line.starts_with('|')).is_some() {}
                current += &writer.write_table(words);
            }
        }
        match std::env::var_os("NINEPIN_REWRITE") {
            Some(_) => std::fs::write(folder.join(name), current).unwrap(),
            None => assert!(
                current == *text,
                "docs/{name} is out of date. Run this test with NINEPIN_REWRITE=1"
            ),
        }
    }
    let all =
        BTreeSet::from_iter(writer.tables.values().flat_map(|&table| groups_of(table)).map(id_of));
    assert_eq!(all, writer.written);
}
