//! A state's values and keys, as people read them.

use ninepin_fixed::state::{Node, Nodes, Value};
use ninepin_fixed::{Fx, Wide};

/// A list, a map or a struct is cut short after about this many bytes.
const BRIEF: usize = 100;

/// Whether it is a newtype whose name ends in `Id`.
pub(super) fn is_id(node: Node) -> bool {
    matches!(node.value(), Value::Newtype(name, _) if name.ends_with("Id"))
}

/// Whether it is an `Fx` or a `Wide`.
pub(super) fn is_fixed_point(node: Node) -> bool {
    matches!(node.value(), Value::Newtype("Fx" | "Wide", _))
}

/// How many units of the last place lie between two numbers.
pub(super) fn gap(a: Node, b: Node) -> Option<u64> {
    let gap = match (a.value(), b.value()) {
        (Value::Signed(a), Value::Signed(b)) => a.abs_diff(b),
        (Value::Unsigned(a), Value::Unsigned(b)) => a.abs_diff(b),
        (Value::Newtype(_, a), Value::Newtype(_, b)) => return gap(a, b),
        _ => return None,
    };
    Some(gap.try_into().unwrap_or(u64::MAX))
}

/// A value with its ids by name, cut short if it is long.
pub(super) fn brief(node: Node) -> String {
    let mut text = Text { out: String::new(), has_names: true, limit: BRIEF };
    text.write(node);
    text.out
}

/// All of a value, with its ids by number. Equal texts are equal values.
pub(super) fn exact(node: Node) -> String {
    let mut text = Text { out: String::new(), has_names: false, limit: usize::MAX };
    text.write(node);
    text.out
}

struct Text {
    out: String,
    has_names: bool,
    limit: usize,
}

impl Text {
    fn write(&mut self, node: Node) {
        let whole = match node.value() {
            Value::Unit => "()".into(),
            Value::None => "none".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Signed(number) => number.to_string(),
            Value::Unsigned(number) => number.to_string(),
            Value::Float(number) if number.is_nan() => format!("NaN {:x}", number.to_bits()),
            Value::Float(number) => format!("{number:?}"),
            Value::Text(text) => format!("{text:?}"),
            Value::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
            Value::Some(inner) => return self.write(inner),
            Value::Newtype(kind, inner) => match (kind, inner.value(), node.name()) {
                (_, _, Some(name)) if self.has_names => format!("{name:?}"),
                ("Fx", Value::Signed(bits), _) => Fx::from_bits(bits as i64).to_string(),
                ("Wide", Value::Signed(bits), _) => Wide::from_bits(bits).to_string(),
                _ => return self.after(if is_id(node) { "#" } else { "" }, inner),
            },
            Value::Variant(name, inner) if matches!(inner.value(), Value::Unit) => name.into(),
            Value::Variant(name, inner) => return self.after(&format!("{name} "), inner),
            Value::Field(name, inner) => return self.after(&format!("{name}: "), inner),
            Value::List(items) => return self.list(['[', ']'], [", ", ", "], items),
            Value::Map(items) => return self.list(['{', '}'], [", ", ": "], items),
            Value::Struct(items) => return self.list(['{', '}'], [", ", ", "], items),
        };
        self.out.push_str(&whole);
    }

    fn after(&mut self, text: &str, node: Node) {
        self.out.push_str(text);
        self.write(node);
    }

    fn list(&mut self, [open, close]: [char; 2], between: [&str; 2], items: Nodes) {
        self.out.push(open);
        for (index, item) in items.enumerate() {
            self.out.push_str(if index == 0 { "" } else { between[index % 2] });
            if self.out.len() > self.limit {
                self.out.push('…');
                break;
            }
            self.write(item);
        }
        self.out.push(close);
    }
}
