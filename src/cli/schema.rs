//! `schema`: a JSON Schema for world files, from the declarations of their keys.

use super::Report;
use crate::file::{Form, KeyInfo, SPELLINGS, Spec, TableInfo};
use crate::specs::WorldSpec;
use crate::{AnyGame, Game, RuleList};
use serde_json::{Map, Value, json};

struct Schema {
    rules: &'static RuleList,
    /// Each table that has been met, by the path of its builder.
    definitions: Map<String, Value>,
}

impl Schema {
    fn of_form(&mut self, form: &Form) -> Value {
        match *form {
            Form::Flag => json!({ "type": "boolean" }),
            Form::Text => json!({ "type": "string" }),
            // Any number may be a string with its unit, and `1.0` is a count.
            Form::Number(_) => json!({ "type": ["number", "string"] }),
            Form::Words(words) => of_words(words),
            Form::List(item, None) => json!({ "type": "array", "items": self.of_form(item) }),
            Form::List(item, Some(length)) => {
                json!({ "type": "array", "items": self.of_form(item), "minItems": length, "maxItems": length })
            }
            Form::Or(first, second) => {
                json!({ "anyOf": [self.of_form(first), self.of_form(second)] })
            }
            Form::Table(info) => self.reference_to(info()),
            _ => json!({}),
        }
    }

    fn reference_to(&mut self, table: TableInfo) -> Value {
        let name = table.name.replace("::", ".");
        if !self.definitions.contains_key(&name) {
            // A part holds parts, so its name is taken before its keys are gone through.
            self.definitions.insert(name.clone(), Value::Null);
            let schema = self.of_table(table);
            self.definitions.insert(name.clone(), schema);
        }
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    fn of_table(&mut self, table: TableInfo) -> Value {
        let keys = self.rules.keys_for(table).into_iter().flatten();
        let mut properties =
            Map::from_iter(keys.map(|key| (key.name.to_owned(), self.of_key(key))));
        for (british, american) in SPELLINGS {
            properties.extend(properties.get(british).cloned().map(|it| (american.to_owned(), it)));
        }
        json!({ "type": "object", "properties": properties, "additionalProperties": false })
    }

    fn of_key(&mut self, key: &KeyInfo) -> Value {
        let mut value = self.of_form(&key.form);
        if key.has_entries {
            value = json!({ "type": "object", "additionalProperties": value });
        }
        let mut schema = json!({ "description": key.help.trim(), "allOf": [value] });
        // TOML writes a number, a flag, a word and a list of those as JSON does.
        if let Some(default) =
            key.default.and_then(|it| serde_json::from_str(&it().to_string()).ok())
        {
            schema["default"] = default;
        }
        schema
    }
}

/// An editor offers the words of the `enum`, and the pattern lets them be written in any letter case.
fn of_words(words: &[&str]) -> Value {
    let either_case = |c: char| match c.is_ascii_alphabetic() {
        true => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        false if c.is_ascii_punctuation() && c != '_' => format!("[{c}]"),
        false => c.into(),
    };
    let choices =
        Vec::from_iter(words.iter().map(|word| String::from_iter(word.chars().map(either_case))));
    let pattern = format!("^({})$", choices.join("|"));
    json!({ "anyOf": [{ "enum": words }, { "type": "string", "pattern": pattern }] })
}

pub(super) fn schema() -> Report {
    let mut tables = Schema { rules: AnyGame::constants().rules, definitions: Map::new() };
    let mut schema = tables.of_table(WorldSpec::INFO);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "A Ninepin world".into();
    schema["definitions"] = tables.definitions.into();
    let mut report = Report::default();
    format!("{schema:#}").lines().for_each(|line| report.line(line));
    report.field("schema", schema);
    report
}
