//! `schema`: a JSON Schema for world files, from an outline of their keys.

use super::Report;
use crate::file::SPELLINGS;
use serde_json::{Map, Value, json};

const OUTLINE: &str = include_str!("world.outline");

fn schema_of(kind: &str) -> Value {
    let mut depth = 0;
    let is_between = |c: char| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        c == '/' && depth == 0
    };
    let choices = Vec::from_iter(kind.split(is_between).map(str::trim));
    if choices.len() > 1 {
        return json!({ "anyOf": Vec::from_iter(choices.into_iter().map(schema_of)) });
    }
    let inner = || schema_of(&kind[1..kind.len() - 1]);
    match kind {
        "any" => json!({}),
        "flag" => json!({ "type": "boolean" }),
        "text" => json!({ "type": "string" }),
        // Any number may be a string with its unit, and `1.0` is a count.
        "number" | "count" | "colour" | "particle" => json!({ "type": ["number", "string"] }),
        "vector" => {
            json!({ "type": "array", "items": schema_of("number"), "minItems": 3, "maxItems": 3 })
        }
        "rotation" => schema_of("number / [number] / turn"),
        _ if kind.ends_with('+') => schema_of(&format!("{0} / [{0}]", &kind[..kind.len() - 1])),
        _ if kind.starts_with('[') => json!({ "type": "array", "items": inner() }),
        _ if kind.starts_with('{') => json!({ "type": "object", "additionalProperties": inner() }),
        _ if kind.contains('|') => words(kind),
        table => json!({ "$ref": format!("#/definitions/{table}") }),
    }
}

/// An editor offers the words of the `enum`, and the pattern lets them be written in any letter case.
fn words(choices: &str) -> Value {
    let either_case = |c: char| match c.is_ascii_alphabetic() {
        true => format!("[{c}{}]", c.to_ascii_uppercase()),
        false => c.into(),
    };
    let pattern = format!("^({})$", String::from_iter(choices.chars().map(either_case)));
    json!({ "anyOf": [{ "enum": Vec::from_iter(choices.split('|')) }, { "type": "string", "pattern": pattern }] })
}

fn keys_of(table: &str) -> Map<String, Value> {
    let lines = OUTLINE.lines().skip_while(|&line| line != table).skip(1);
    let mut keys = Map::new();
    for line in lines.take_while(|line| !line.is_empty()) {
        let mut columns = line.splitn(3, ": ");
        let (Some(names), Some(kind)) = (columns.next(), columns.next()) else {
            keys.extend(keys_of(line.trim_start_matches("> ")));
            continue;
        };
        let schema = match columns.next() {
            Some(about) => json!({ "description": about, "allOf": [schema_of(kind)] }),
            None => schema_of(kind),
        };
        keys.extend(names.split(' ').map(|name| (name.to_owned(), schema.clone())));
    }
    for (british, american) in SPELLINGS {
        keys.extend(keys.get(british).cloned().map(|schema| (american.to_owned(), schema)));
    }
    keys
}

pub(super) fn schema() -> Report {
    let table = |name: &str| json!({ "type": "object", "properties": keys_of(name), "additionalProperties": false });
    let names = OUTLINE.lines().filter(|line| !line.is_empty() && !line.contains([' ', '#']));
    let mut schema = table("world");
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "A Ninepin world".into();
    schema["definitions"] = names.skip(1).map(|name| (name, table(name))).collect();
    let mut report = Report::default();
    format!("{schema:#}").lines().for_each(|line| report.line(line));
    report.field("schema", schema);
    report
}
