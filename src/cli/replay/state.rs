//! The state of a request in short: all its fields, with only the size of code and data.

use serde_json::{Value, json};

use crate::request::AnyRequest;

/// The fields that may be long, and say little to the eye.
const BULK: [&str; 4] = ["code", "words", "gds", "mips"];
const MAX_ITEMS: usize = 16;

pub fn of(request: &AnyRequest) -> Value {
    match request {
        AnyRequest::Amd(request) => {
            let mut fields = request.to_json().parse().unwrap_or_else(|_| json!({}));
            shorten(&mut fields);
            if let Some(origin) = request.origin() {
                fields["origin"] = json!(origin);
            }
            fields
        }
        AnyRequest::Dxbc(request) => {
            let shader = |it: &_| {
                let crate::request::DxbcShader { stage, bytes, .. } = it;
                json!({ "stage": stage.to_string(), "code": bytes.len() / 4 })
            };
            let mut fields = shader(&request.shaders()[0]);
            fields["isa"] = "dxbc".into();
            fields["linked"] = request.shaders()[1..].iter().map(shader).collect();
            fields
        }
    }
}

/// Replaces words by their number, and drops the results that are expected.
fn shorten(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(fields) => {
            fields.retain(|name, _| name != "expect" && name != "version");
            for (name, value) in fields {
                if BULK.contains(&name.as_str()) {
                    *value = word_count(value).into()
                } else {
                    shorten(value)
                }
            }
        }
        _ => {}
    }
}

fn word_count(value: &Value) -> u64 {
    let run =
        |run: &str| run.split_once('*').and_then(|(_, count)| count.parse().ok()).unwrap_or(1);
    match value {
        Value::Array(levels) => levels.iter().map(word_count).sum(),
        _ => value.as_str().unwrap_or_default().split_whitespace().map(run).sum(),
    }
}

/// A line for each field that has anything in it, after the stage.
pub fn describe(state: &Value) -> String {
    let mut text =
        format!("{} {} shader\n", inline("", &state["isa"]), inline("", &state["stage"]));
    for (name, value) in state.as_object().into_iter().flatten() {
        let lines = match (name.as_str(), value) {
            ("isa" | "stage", _) => continue,
            ("origin", _) => {
                let details = value["details"].as_array().into_iter().flatten();
                std::iter::once(&value["format"]).chain(details).map(|it| inline("", it)).collect()
            }
            (_, Value::Array(items)) if items.iter().all(Value::is_object) => {
                let more = items
                    .len()
                    .checked_sub(MAX_ITEMS + 1)
                    .map(|more| format!("and {} more", more + 1));
                items.iter().take(MAX_ITEMS).map(|item| inline("", item)).chain(more).collect()
            }
            _ if is_blank(name, value) => continue,
            _ => vec![inline(name, value)],
        };
        for (at, line) in lines.iter().enumerate() {
            text += &format!("  {:16} {line}\n", if at == 0 { name } else { "" });
        }
    }
    text
}

fn is_blank(name: &str, value: &Value) -> bool {
    *value == json!("")
        || *value == json!([])
        || value.is_null()
        || BULK.contains(&name) && *value == 0
}

/// A register is shown in hex.
fn inline(name: &str, value: &Value) -> String {
    const REGISTERS: [&str; 8] =
        ["_mode", "_cntl", "_ena", "_addr", "_format", "_control", "_param", "point_size"];
    let within = |name, value: &Value| match value {
        Value::Object(_) => format!("({})", inline(name, value)),
        _ => inline(name, value),
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Number(count) if BULK.contains(&name) && name != "words" => format!("{count} words"),
        _ if let Some(bits) =
            value.as_u64().filter(|_| REGISTERS.iter().any(|it| name.ends_with(it))) =>
        {
            format!("{bits:#x}")
        }
        Value::Array(items) => {
            let shown = items.iter().take(MAX_ITEMS).map(|item| within("", item));
            let more = (items.len() > MAX_ITEMS).then(|| "...".to_owned());
            format!("[{}]", shown.chain(more).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let given = fields.iter().filter(|(name, value)| !is_blank(name, value));
            given
                .map(|(name, value)| format!("{name} {}", within(name, value)))
                .collect::<Vec<_>>()
                .join(", ")
        }
        _ => value.to_string(),
    }
}
